//! The few calls of Godot's C interface that the extension needs. All else goes through `Variant.call`.
//!
//! A full binding would take minutes to compile, and tie the library to one release of the engine.
#![allow(unsafe_code, reason = "this is the boundary to the engine")]

use std::ffi::{CStr, c_char, c_void};
use std::ptr::null_mut;
use std::sync::OnceLock;

pub(crate) type GetProcAddress = unsafe extern "C" fn(*const c_char) -> *const c_void;
type Pointer = *mut c_void;
type Convert = unsafe extern "C" fn(Pointer, Pointer);

const STRING: u32 = 4;
const STRING_NAME: u32 = 21;
const OBJECT: u32 = 24;
const CALLABLE: u32 = 25;

static GET_PROC_ADDRESS: OnceLock<GetProcAddress> = OnceLock::new();

/// Calls a function of `gdextension_interface.h`, with its signature as that header has it.
macro_rules! engine {
    ($name:literal ($($argument:expr => $type:ty),*) $(-> $result:ty)?) => {{
        let address = GET_PROC_ADDRESS.get().expect("set by the entry point")($name.as_ptr());
        std::mem::transmute::<*const c_void, unsafe extern "C" fn($($type),*) $(-> $result)?>(address)($($argument),*)
    }};
}

/// Room for any of the engine's values, in builds of either precision. Zeros are its null.
#[derive(Default)]
#[repr(C)]
pub(crate) struct Variant([u64; 5]);

/// A `String`, `StringName` or `Callable`, and its type.
struct Builtin([u64; 2], u32);

/// `GDExtensionCallableCustomInfo2`, with none of its optional functions.
#[repr(C)]
struct CallableInfo {
    userdata: Pointer,
    token: Pointer,
    object: u64,
    call: unsafe extern "C" fn(Pointer, *const *const Variant, i64, *mut Variant, *mut [i32; 3]),
    optional: [usize; 7],
}

/// # Safety
/// `get_proc_address` is what Godot gave to the entry point. Nothing else here may be used before this.
pub(crate) unsafe fn connect(get_proc_address: GetProcAddress) {
    _ = GET_PROC_ADDRESS.set(get_proc_address);
}

pub(crate) fn print_error(message: &str) {
    let message = std::ffi::CString::new(format!("Baler: {message}")).unwrap_or_default();
    let (text, place) = (message.as_ptr(), c"baler".as_ptr());
    // SAFETY: the strings end in zero, and outlive the call.
    unsafe {
        engine!(c"print_error"(text => *const c_char, place => *const c_char, place => *const c_char, 0 => i32, 0 => u8))
    }
}

impl Builtin {
    fn name(text: &CStr) -> Self {
        let mut name = Self([0; 2], STRING_NAME);
        // SAFETY: there is room for the result, and the text is copied.
        unsafe {
            engine!(c"string_name_new_with_latin1_chars"(name.pointer() => Pointer, text.as_ptr() => *const c_char, 0 => u8))
        };
        name
    }

    fn pointer(&mut self) -> Pointer {
        (&raw mut self.0).cast()
    }
}

impl Drop for Builtin {
    fn drop(&mut self) {
        // SAFETY: it holds a value of that type, which is not used again.
        unsafe {
            engine!(c"variant_get_ptr_destructor"(self.1 => u32) -> unsafe extern "C" fn(Pointer))(self.pointer())
        }
    }
}

impl Variant {
    pub fn string(text: &str) -> Self {
        let mut string = Builtin([0; 2], STRING);
        // SAFETY: there is room for the result, and the text is copied.
        unsafe {
            engine!(c"string_new_with_utf8_chars_and_len"(string.pointer() => Pointer, text.as_ptr() => *const u8, text.len() as i64 => i64));
            Self::of(STRING, string.pointer())
        }
    }

    pub fn singleton(name: &CStr) -> Self {
        // SAFETY: the constructor of an object takes a pointer to its pointer, which may be null.
        unsafe {
            let mut object = engine!(c"global_get_singleton"(Builtin::name(name).pointer() => Pointer) -> Pointer);
            Self::of(OBJECT, (&raw mut object).cast())
        }
    }

    /// A `Callable` that takes one string and gives another.
    pub fn function(library: Pointer, function: fn(&str) -> String) -> Self {
        unsafe extern "C" fn call(
            data: Pointer,
            arguments: *const *const Variant,
            count: i64,
            result: *mut Variant,
            error: *mut [i32; 3],
        ) {
            // SAFETY: `data` is the function below. Godot gives `count` arguments, and places for a result and an error.
            unsafe {
                let function = std::mem::transmute::<Pointer, fn(&str) -> String>(data);
                let request = if count > 0 { (**arguments).text() } else { String::new() };
                let answer = std::panic::catch_unwind(|| function(&request));
                // The engine's own values may be shorter than a `Variant` here, so only it may write one.
                let answer = Variant::string(answer.as_deref().unwrap_or("{}"));
                engine!(c"variant_new_copy"(result => *mut Variant, &raw const answer => *const Variant));
                *error = [0; 3];
            }
        }
        let mut info =
            CallableInfo { userdata: function as Pointer, token: library, object: 0, call, optional: [0; 7] };
        let mut callable = Builtin([0; 2], CALLABLE);
        // SAFETY: there is room for the result, and the engine copies the description.
        unsafe {
            engine!(c"callable_custom_create2"(callable.pointer() => Pointer, &raw mut info => *mut CallableInfo));
            Self::of(CALLABLE, callable.pointer())
        }
    }

    /// Calls a method. One that fails gives null.
    pub fn call(&mut self, method: &CStr, arguments: &[&Self]) -> Self {
        let (mut result, mut error) = (Self::default(), [0_i32; 3]);
        // SAFETY: a reference has the layout of a pointer, and all of them outlive the call.
        unsafe {
            engine!(c"variant_call"(
                self => *mut Self, Builtin::name(method).pointer() => Pointer, arguments.as_ptr() => *const &Self,
                arguments.len() as i64 => i64, &raw mut result => *mut Self, &raw mut error => *mut [i32; 3]
            ));
        }
        result
    }

    /// As GDScript's `str`.
    pub fn text(&self) -> String {
        let mut string = Builtin([0; 2], STRING);
        // SAFETY: zeros are an empty string, and no more is written than the buffer holds.
        unsafe {
            engine!(c"variant_stringify"(self => *const Self, string.pointer() => Pointer));
            let mut copy = |to: *mut u8, len: i64| engine!(c"string_to_utf8_chars"(string.pointer() => Pointer, to => *mut u8, len => i64) -> i64);
            let mut bytes = vec![0; copy(null_mut(), 0) as usize];
            copy(bytes.as_mut_ptr(), bytes.len() as i64);
            String::from_utf8_lossy(&bytes).into_owned()
        }
    }

    /// # Safety
    /// `value` leads to a value of the engine's type `kind`.
    unsafe fn of(kind: u32, value: Pointer) -> Self {
        let mut variant = Self::default();
        // SAFETY: the constructor copies the value into room that is large enough.
        unsafe {
            engine!(c"get_variant_from_type_constructor"(kind => u32) -> Convert)((&raw mut variant).cast(), value)
        };
        variant
    }
}

impl Drop for Variant {
    fn drop(&mut self) {
        // SAFETY: it is a valid value, which is not used again.
        unsafe { engine!(c"variant_destroy"(self => *mut Self)) }
    }
}
