//! Values that cross between the module and the worker.
//!
//! The module reads the fields of the worker's objects where they are, and builds its own on the worker's stack. That
//! saves it a JSON library.
#![allow(unsafe_code, reason = "this is the boundary to JavaScript")]

use std::cell::RefCell;
use std::io;
use std::task::Poll;

thread_local! {
    /// What the worker is writing into the module's memory.
    static INBOX: RefCell<Vec<u8>> = RefCell::default();
}

mod worker {
    #[link(wasm_import_module = "worker")]
    unsafe extern "C" {
        pub safe fn push_text(text: *const u8, len: usize);
        pub safe fn push_bytes(bytes: *const u8, len: usize);
        pub safe fn push_number(number: f64);
        pub safe fn push_flag(flag: bool);
        pub safe fn push_nothing();
        /// Replaces so many values with a list of them.
        pub safe fn push_list(len: usize);
        /// Replaces so many pairs of a name and a value with an object.
        pub safe fn push_object(len: usize);

        /// Pops an operation's name and fields, starts it for the running task, and returns the number of its result.
        pub safe fn call() -> u32;
        /// Pops the running task's result.
        pub safe fn finish(is_ok: bool);

        pub safe fn is_pending(message: u32) -> bool;
        /// The length of a list. Any other value counts as one item, and an absent field as none.
        pub safe fn count(message: u32, field: *const u8, len: usize) -> usize;
        pub safe fn number(message: u32, field: *const u8, len: usize, item: usize) -> f64;
        /// Writes a text or bytes to the inbox.
        pub safe fn bytes(message: u32, field: *const u8, len: usize, item: usize);
        pub safe fn release(message: u32);
    }
}

/// Makes room for the worker to write `len` bytes.
#[unsafe(no_mangle)]
extern "C" fn inbox(len: usize) -> *mut u8 {
    INBOX.with_borrow_mut(|inbox| {
        *inbox = vec![0; len];
        inbox.as_mut_ptr()
    })
}

/// An object that the worker holds: a command, or the result of an operation.
pub(crate) struct Message(pub u32);

impl Message {
    pub fn number(&self, field: &str) -> f64 {
        worker::number(self.0, field.as_ptr(), field.len(), 0)
    }

    pub fn numbers(&self, field: &str) -> impl Iterator<Item = f64> {
        (0..self.count(field)).map(move |item| worker::number(self.0, field.as_ptr(), field.len(), item))
    }

    pub fn flag(&self, field: &str) -> bool {
        self.number(field) != 0.0
    }

    pub fn bytes(&self, field: &str) -> Vec<u8> {
        self.item(field, 0)
    }

    pub fn text(&self, field: &str) -> String {
        self.optional_text(field).unwrap_or_default()
    }

    pub fn optional_text(&self, field: &str) -> Option<String> {
        self.texts(field).pop()
    }

    pub fn texts(&self, field: &str) -> Vec<String> {
        (0..self.count(field)).map(|item| String::from_utf8(self.item(field, item)).unwrap_or_default()).collect()
    }

    fn count(&self, field: &str) -> usize {
        worker::count(self.0, field.as_ptr(), field.len())
    }

    fn item(&self, field: &str, item: usize) -> Vec<u8> {
        worker::bytes(self.0, field.as_ptr(), field.len(), item);
        INBOX.take()
    }

    fn unless_failed(self) -> io::Result<Self> {
        self.optional_text("error").map_or(Ok(self), |why| Err(io::Error::other(why)))
    }
}

impl Drop for Message {
    fn drop(&mut self) {
        worker::release(self.0);
    }
}

/// Something that the module can send.
pub(crate) trait Value {
    /// Leaves it on the worker's stack.
    fn push(&self);
}

pub(crate) type Fields<'a> = [(&'static str, &'a dyn Value)];

/// Bytes that the worker sees in the module's memory, and must copy before its operation returns.
pub(crate) struct Lent<'a>(pub &'a [u8]);

/// Does an operation that ends at once.
pub(crate) fn call(operation: &str, fields: &Fields<'_>) -> io::Result<Message> {
    begin(operation, fields).unless_failed()
}

/// Starts an operation, whose end wakes the running task.
pub(crate) fn later(operation: &str, fields: &Fields<'_>) -> impl Future<Output = io::Result<Message>> + use<> {
    let result = begin(operation, fields);
    async move {
        std::future::poll_fn(|_| if worker::is_pending(result.0) { Poll::Pending } else { Poll::Ready(()) }).await;
        result.unless_failed()
    }
}

/// Gives the worker the result of the running task.
pub(crate) fn finish(is_ok: bool, result: &dyn Value) {
    result.push();
    worker::finish(is_ok);
}

fn begin(operation: &str, fields: &Fields<'_>) -> Message {
    operation.push();
    push_object(fields);
    Message(worker::call())
}

pub(crate) fn push_object(fields: &Fields<'_>) {
    for (name, value) in fields {
        name.push();
        value.push();
    }
    worker::push_object(fields.len());
}

impl Value for &str {
    fn push(&self) {
        worker::push_text(self.as_ptr(), self.len());
    }
}

impl Value for String {
    fn push(&self) {
        Value::push(&self.as_str());
    }
}

impl Value for Lent<'_> {
    fn push(&self) {
        worker::push_bytes(self.0.as_ptr(), self.0.len());
    }
}

impl Value for u64 {
    fn push(&self) {
        worker::push_number(*self as f64);
    }
}

impl Value for usize {
    fn push(&self) {
        (*self as u64).push();
    }
}

impl Value for bool {
    fn push(&self) {
        worker::push_flag(*self);
    }
}

impl Value for () {
    fn push(&self) {
        worker::push_nothing();
    }
}

impl<T: Value> Value for Option<T> {
    fn push(&self) {
        self.as_ref().map_or_else(|| ().push(), T::push);
    }
}

impl<T: Value> Value for Vec<T> {
    fn push(&self) {
        self.iter().for_each(T::push);
        worker::push_list(self.len());
    }
}

impl<A: Value, B: Value> Value for (A, B) {
    fn push(&self) {
        self.0.push();
        self.1.push();
        worker::push_list(2);
    }
}
