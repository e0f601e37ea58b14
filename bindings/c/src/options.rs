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
