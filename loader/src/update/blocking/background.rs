//! Runs one request on a thread of its own, so that whoever waits for it can stop waiting.
//!
//! Nothing interrupts a name look-up, a connect, or a game's own transport. After a cancel the thread is left to end
//! with its timeout, and what it gets is dropped.

use std::io::{self, Cursor, ErrorKind, Read};
use std::sync::Arc;
use std::sync::mpsc::{Receiver, RecvTimeoutError, SyncSender, sync_channel};
use std::time::Duration;

use super::transport::Transport;
use crate::internal::http::ProxyError;
use crate::update::Result;
use crate::update::error::{Error, Reason};
use crate::update::http::{Request, Response};
use crate::update::monitor::Monitor;

const PIECE: usize = 64 << 10;
/// How soon a cancel or a pause is noticed.
const POLL: Duration = Duration::from_millis(20);

/// A body that another thread reads. An empty piece is its end.
pub(super) struct BackgroundBody {
    pieces: Receiver<io::Result<Vec<u8>>>,
    current: Cursor<Vec<u8>>,
    has_ended: bool,
}

pub(super) fn get(
    transport: Arc<dyn Transport>,
    request: Request,
    monitor: &Monitor,
) -> Result<Response<BackgroundBody>> {
    let ((head_sender, head), (sender, pieces)) = (sync_channel(1), sync_channel(2));
    let run = move || match transport.get(&request).map(|response| response.swap_body(())) {
        Ok((head, body)) => {
            _ = head_sender.send(Ok(head));
            pump(body, &sender);
        }
        Err(error) => _ = head_sender.send(Err(error)),
    };
    std::thread::Builder::new().name("baler-request".into()).spawn(run).map_err(network)?;
    Ok(receive(&head, monitor)?.swap_body(BackgroundBody { pieces, current: Cursor::default(), has_ended: false }).0)
}

impl BackgroundBody {
    pub fn read(&mut self, buffer: &mut [u8], monitor: &Monitor) -> Result<usize> {
        if self.current.position() == self.current.get_ref().len() as u64 && !self.has_ended {
            self.current = Cursor::new(receive(&self.pieces, monitor)?);
            self.has_ended = self.current.get_ref().is_empty();
        }
        self.current.read(buffer).map_err(network)
    }
}

/// Stops when no one listens any more.
fn pump(mut body: impl Read, sender: &SyncSender<io::Result<Vec<u8>>>) {
    let mut buffer = vec![0; PIECE];
    loop {
        let piece = match body.read(&mut buffer) {
            Err(error) if error.kind() == ErrorKind::Interrupted => continue,
            read => read.map(|len| buffer[..len].to_vec()),
        };
        if piece.as_ref().is_ok_and(|piece| !piece.is_empty()) {
            if sender.send(piece).is_err() {
                return;
            }
        } else {
            // The connection goes back to its pool before the next request can be made.
            drop(body);
            _ = sender.send(piece);
            return;
        }
    }
}

fn receive<T>(receiver: &Receiver<io::Result<T>>, monitor: &Monitor) -> Result<T> {
    loop {
        match receiver.recv_timeout(POLL) {
            Ok(result) => return result.map_err(network),
            Err(RecvTimeoutError::Timeout) => monitor.hold_connection()?,
            Err(RecvTimeoutError::Disconnected) => return Err(network(io::Error::other("the transport panicked"))),
        }
    }
}

/// The caller knows the location.
fn network(error: io::Error) -> Error {
    let is_setting = error.get_ref().is_some_and(|inner| inner.is::<ProxyError>());
    if is_setting { Error::setting("", error) } else { Error::new("", Reason::Network(error)) }
}
