//! Runs a program under a time limit, past which it is stopped with all that it has started.

use std::io;
use std::process::{Child, Command, ExitStatus, Stdio};
use std::time::{Duration, Instant};

/// `None` if it had to be stopped.
#[cfg(unix)]
pub(super) fn run(command: &mut Command, limit: Duration) -> io::Result<Option<ExitStatus>> {
    use std::io::Write;
    use std::os::unix::process::CommandExt;

    // Ctrl-C does not reach a new process group. So its leader waits for a line from us, and kills the group if the
    // pipe closes first, as it does however this process ends.
    let mut leader = Command::new("/bin/sh");
    leader.args(["-c", "read line || kill -s KILL 0"]).process_group(0);
    let mut leader = leader.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null()).spawn()?;
    let status = command.process_group(leader.id() as i32).spawn().and_then(|child| wait(child, limit, |_| ()));
    if let (Ok(Some(_)), Some(pipe)) = (&status, &mut leader.stdin) {
        // The write fails only if the program has killed its group itself.
        _ = pipe.write_all(b"\n");
    }
    leader.wait().and(status)
}

/// `None` if it had to be stopped.
#[cfg(not(unix))]
pub(super) fn run(command: &mut Command, limit: Duration) -> io::Result<Option<ExitStatus>> {
    wait(command.spawn()?, limit, |child| {
        let mut taskkill = Command::new("taskkill");
        taskkill.args(["/F", "/T", "/PID", &child.id().to_string()]);
        _ = taskkill.stdout(Stdio::null()).stderr(Stdio::null()).status();
    })
}

fn wait(mut child: Child, limit: Duration, before_kill: impl Fn(&Child)) -> io::Result<Option<ExitStatus>> {
    let started = Instant::now();
    while started.elapsed() < limit {
        if let Some(status) = child.try_wait()? {
            return Ok(Some(status));
        }
        std::thread::sleep((started.elapsed() / 16).clamp(Duration::from_micros(200), Duration::from_millis(50)));
    }
    before_kill(&child);
    child.kill().and_then(|()| child.wait()).map(|_| None)
}
