//! The module's imports and exports, and the executor that runs its tasks.
#![allow(unsafe_code, reason = "this is the boundary to JavaScript")]

use std::cell::{Cell, RefCell};
use std::pin::Pin;
use std::task::{Context, Poll, Waker};

use crate::commands;
use crate::failure::Failure;

type Answer = Result<Vec<u8>, String>;
type Task = Pin<Box<dyn Future<Output = Result<Vec<u8>, Failure>>>>;

thread_local! {
    static TASKS: RefCell<foldhash::HashMap<u32, Task>> = RefCell::default();
    static RUNNING: Cell<u32> = Cell::default();
    /// The operation that has just ended, with its answer.
    static ANSWER: RefCell<Option<(u32, Answer)>> = RefCell::default();
    /// What the worker is writing into the module's memory.
    static INBOX: RefCell<Vec<u8>> = RefCell::default();
}

mod worker {
    #[link(wasm_import_module = "worker")]
    unsafe extern "C" {
        /// Does an operation at once. It leaves its answer in the inbox, and returns whether it succeeded.
        pub safe fn call(words: *const u8, len: usize, data: *const u8, data_len: usize) -> bool;
        /// Starts an operation for a task, and returns its number.
        pub safe fn begin(task: u32, words: *const u8, len: usize) -> u32;
        pub safe fn finish(task: u32, is_ok: bool, answer: *const u8, len: usize);
    }
}

pub(crate) fn call(words: &[&str], data: &[u8]) -> Answer {
    let words = words.join("\0");
    answer(worker::call(words.as_ptr(), words.len(), data.as_ptr(), data.len()))
}

pub(crate) async fn later(words: &[&str]) -> Answer {
    let words = words.join("\0");
    let operation = worker::begin(RUNNING.get(), words.as_ptr(), words.len());
    std::future::poll_fn(|_| {
        let ended = ANSWER.with_borrow_mut(|ended| ended.take_if(|it| it.0 == operation));
        ended.map_or(Poll::Pending, |it| Poll::Ready(it.1))
    })
    .await
}

pub(crate) fn running_task() -> u32 {
    RUNNING.get()
}

fn answer(is_ok: bool) -> Answer {
    let bytes = INBOX.take();
    if is_ok { Ok(bytes) } else { Err(String::from_utf8_lossy(&bytes).into_owned()) }
}

/// Makes room for the worker to write `len` bytes.
#[unsafe(no_mangle)]
extern "C" fn inbox(len: usize) -> *mut u8 {
    INBOX.with_borrow_mut(|inbox| {
        *inbox = vec![0; len];
        inbox.as_mut_ptr()
    })
}

/// Starts the command in the inbox.
#[unsafe(no_mangle)]
extern "C" fn start(task: u32) {
    let words = String::from_utf8_lossy(&INBOX.take()).into_owned();
    poll(task, Box::pin(async move { commands::run(&words.split('\0').collect::<Vec<_>>()).await }));
}

/// Gives a task the answer in the inbox.
#[unsafe(no_mangle)]
extern "C" fn complete(task: u32, operation: u32, is_ok: bool) {
    let answer = answer(is_ok);
    if let Some(future) = TASKS.with_borrow_mut(|tasks| tasks.remove(&task)) {
        ANSWER.set(Some((operation, answer)));
        poll(task, future);
        // The task may have stopped waiting for it.
        ANSWER.set(None);
    }
}

#[unsafe(no_mangle)]
extern "C" fn cancel(task: u32) {
    drop(TASKS.with_borrow_mut(|tasks| tasks.remove(&task)));
}

fn poll(task: u32, mut future: Task) {
    RUNNING.set(task);
    let (is_ok, answer) = match future.as_mut().poll(&mut Context::from_waker(Waker::noop())) {
        Poll::Pending => return drop(TASKS.with_borrow_mut(|tasks| tasks.insert(task, future))),
        Poll::Ready(Ok(answer)) => (true, answer),
        Poll::Ready(Err(Failure(kind, message))) => (false, format!("{kind}\0{message}").into_bytes()),
    };
    worker::finish(task, is_ok, answer.as_ptr(), answer.len());
}
