//! Reads a caller's struct of options, which may be older, and so shorter, than this library's.
//!
//! Each struct starts with its flags. A field that a later release adds has a flag of its own, and a caller that sets
//! the flag has the field. So the flags tell how much of the struct exists, and no more than that is read.

/// # Safety
/// The type is `repr(C)`, starts with its `u32` of flags, and has no field for which any bytes from C are invalid.
pub(crate) unsafe trait Options: Default {
    /// Where the last field of its first release ends. This never changes.
    const FIRST_SIZE: usize;
    /// Each later field's flag, and where that field ends.
    const LATER_FIELDS: &[(u32, usize)] = &[];
}

/// Where a field of a struct ends.
macro_rules! end_of {
    ($type:ty, $field:ident: $field_type:ty) => {
        std::mem::offset_of!($type, $field) + size_of::<$field_type>()
    };
}
pub(crate) use end_of;

/// Fields that the caller lacks have their defaults, as has all of it if `pointer` is null.
///
/// # Safety
/// `pointer` is null, or leads to the struct as some release's header has it.
pub(crate) unsafe fn read_options<T: Options>(pointer: *const T) -> T {
    let mut options = T::default();
    if !pointer.is_null() {
        // SAFETY: every release's struct starts with its flags, and is as long as they say.
        unsafe {
            let flags = pointer.cast::<u32>().read();
            let later = T::LATER_FIELDS.iter().filter(|(flag, _)| flags & flag != 0);
            let size = later.fold(T::FIRST_SIZE, |size, &(_, end)| size.max(end));
            pointer.cast::<u8>().copy_to_nonoverlapping((&raw mut options).cast(), size);
        }
    }
    options
}

#[cfg(test)]
mod tests {
    use super::*;

    // No struct has gained a field yet, so no public function can show this.
    #[test]
    fn a_later_field_is_read_only_under_its_flag() {
        #[repr(C)]
        #[derive(Default)]
        struct Grown {
            flags: u32,
            old: u32,
            new: u32,
        }
        // SAFETY: it is three numbers.
        unsafe impl Options for Grown {
            const FIRST_SIZE: usize = end_of!(Self, old: u32);
            const LATER_FIELDS: &[(u32, usize)] = &[(2, end_of!(Self, new: u32))];
        }
        // SAFETY: each array is as long as the newest struct.
        let read = |words: [u32; 3]| unsafe { read_options(words.as_ptr().cast::<Grown>()) };
        let (older, newer) = (read([1, 7, 0xbad]), read([3, 7, 9]));
        assert_eq!([older.flags, older.old, older.new, newer.new], [1, 7, 0, 9]);
    }
}
