//! Runs each command as a task, which the worker wakes when one of its operations ends.
#![allow(unsafe_code, reason = "these are exported to JavaScript")]

use std::cell::RefCell;
use std::pin::Pin;
use std::task::{Context, Waker};

use crate::boundary::{Message, finish};
use crate::commands;

type Task = Pin<Box<dyn Future<Output = ()>>>;

thread_local! {
    /// By the numbers of their commands.
    static TASKS: RefCell<foldhash::HashMap<u32, Task>> = RefCell::default();
}

#[unsafe(no_mangle)]
extern "C" fn start(command: u32) {
    let task = async move {
        match commands::run(&Message(command)).await {
            Ok(reply) => finish(true, &*reply),
            Err(failure) => finish(false, &failure),
        }
    };
    poll(command, Box::pin(task));
}

#[unsafe(no_mangle)]
extern "C" fn wake(command: u32) {
    take(command).into_iter().for_each(|task| poll(command, task));
}

#[unsafe(no_mangle)]
extern "C" fn cancel(command: u32) {
    drop(take(command));
}

fn take(command: u32) -> Option<Task> {
    TASKS.with_borrow_mut(|tasks| tasks.remove(&command))
}

fn poll(command: u32, mut task: Task) {
    if task.as_mut().poll(&mut Context::from_waker(Waker::noop())).is_pending() {
        TASKS.with_borrow_mut(|tasks| tasks.insert(command, task));
    }
}
