//! Lets the game's script add its credentials to requests. Scripts run on the main thread, so the updater's threads wait.

use std::collections::BTreeMap;
use std::io;
use std::sync::mpsc::{Sender, channel};
use std::sync::{Mutex, MutexGuard, PoisonError};

use baler_loader::update::{Credentials, Request};
use serde::Deserialize;
use serde_json::{Value, json};

#[derive(Default)]
pub(crate) struct Authorizer(Mutex<State>);

#[derive(Default)]
struct State {
    is_asked: bool,
    is_cancelled: bool,
    next_id: u64,
    /// The requests that the script has yet to see.
    unseen: Vec<Value>,
    waiting: BTreeMap<u64, Sender<Authorized>>,
}

/// A request as the script has left it.
#[derive(Deserialize)]
pub(crate) struct Authorized {
    id: u64,
    url: String,
    headers: BTreeMap<String, String>,
}

impl Authorizer {
    /// Begins a check or a download. `is_asked` says whether the game has a function for credentials.
    pub fn begin(&self, is_asked: bool) {
        let mut state = self.state();
        *state = State { is_asked, next_id: state.next_id, ..State::default() };
    }

    /// Waits for the script's answer.
    pub fn authorize(&self, request: &mut Request, credentials: Credentials) -> io::Result<()> {
        let (sender, answer) = channel();
        let mut state = self.state();
        if !state.is_asked {
            return Ok(());
        }
        let (id, sender) = (state.next_id, Some(sender).filter(|_| !state.is_cancelled));
        state.next_id += 1;
        state.unseen.push(json!({"id": id, "url": request.url, "is_refused": credentials == Credentials::Refused}));
        state.waiting.extend(sender.map(|sender| (id, sender)));
        drop(state);
        let Authorized { url, headers, .. } = answer.recv().map_err(|_| io::Error::other("it was cancelled"))?;
        request.url = url;
        request.headers.extend(headers);
        Ok(())
    }

    pub fn take_unseen(&self) -> Vec<Value> {
        std::mem::take(&mut self.state().unseen)
    }

    pub fn answer(&self, request: Authorized) {
        if let Some(sender) = self.state().waiting.remove(&request.id) {
            _ = sender.send(request);
        }
    }

    pub fn cancel(&self) {
        let mut state = self.state();
        state.is_cancelled = true;
        state.waiting.clear();
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
