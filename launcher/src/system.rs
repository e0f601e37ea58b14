//! What differs between systems about running one program from another.
#![allow(unsafe_code, reason = "signals and consoles need system calls")]

use std::process::{Child, Command, ExitStatus, Stdio};

/// Makes a command outlive this process and its terminal.
pub(crate) fn detach(command: &mut Command) -> &mut Command {
    #[cfg(unix)]
    std::os::unix::process::CommandExt::process_group(command, 0);
    command.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null())
}

#[cfg(unix)]
pub(crate) use unix::*;
#[cfg(windows)]
pub(crate) use windows::*;

#[cfg(unix)]
mod unix {
    use std::os::unix::process::ExitStatusExt;
    use std::sync::atomic::{AtomicI32, Ordering};

    use super::{Child, ExitStatus};

    static GAME: AtomicI32 = AtomicI32::new(0);

    pub(crate) fn attach_console() {}

    pub(crate) fn has_display() -> bool {
        cfg!(target_os = "macos") || std::env::var_os("DISPLAY").is_some_and(|display| !display.is_empty())
    }

    /// A server that is told to stop must get to save.
    pub(crate) fn forward_signals(game: &Child) {
        extern "C" fn forward(signal: libc::c_int) {
            // SAFETY: `kill` may be called from a handler, and the number is that of this process's child.
            unsafe { libc::kill(GAME.load(Ordering::Relaxed), signal) };
        }
        GAME.store(game.id() as i32, Ordering::Relaxed);
        for signal in [libc::SIGTERM, libc::SIGINT, libc::SIGHUP] {
            // SAFETY: the handler does only what a handler may.
            unsafe { libc::signal(signal, forward as extern "C" fn(libc::c_int) as libc::sighandler_t) };
        }
    }

    /// As a shell gives it.
    pub(crate) fn exit_code(status: ExitStatus) -> i32 {
        status.code().unwrap_or_else(|| 128 + status.signal().unwrap_or(0))
    }

    /// 126 and 127 are those of a program that cannot be loaded, and a script passes a signal on as 128 and its number.
    pub(crate) fn has_crashed(status: ExitStatus) -> bool {
        let faults = [libc::SIGILL, libc::SIGTRAP, libc::SIGABRT, libc::SIGBUS, libc::SIGFPE, libc::SIGSEGV];
        matches!(exit_code(status), 126 | 127) || faults.contains(&(exit_code(status) - 128))
    }
}

#[cfg(windows)]
mod windows {
    use windows_sys::Win32::System::Console::{ATTACH_PARENT_PROCESS, AttachConsole};

    use super::{Child, ExitStatus};

    /// The launcher opens no console of its own, but prints to the one that it was started from.
    pub(crate) fn attach_console() {
        // SAFETY: it takes no pointer, and fails harmlessly if there is no console.
        unsafe { AttachConsole(ATTACH_PARENT_PROCESS) };
    }

    pub(crate) fn has_display() -> bool {
        true
    }

    pub(crate) fn forward_signals(_: &Child) {}

    pub(crate) fn exit_code(status: ExitStatus) -> i32 {
        status.code().unwrap_or(1)
    }

    /// Windows ends a program that faults, or lacks a library, with one of its own error codes.
    pub(crate) fn has_crashed(status: ExitStatus) -> bool {
        const CONTROL_C: u32 = 0xC000_013A;
        status.code().map(|code| code as u32).is_some_and(|code| code >> 16 == 0xC000 && code != CONTROL_C)
    }
}
