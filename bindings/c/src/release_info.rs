//! What a release says about itself. Each fact has a function, so that more can be added without changing a struct.

use std::ffi::{CString, c_char};

use baler_loader::update::{AbandonReason, ReleaseInfo};

use crate::boundary::{call, give};
use crate::status::{BalerStatus, c_string};
use crate::table::{Id, names_a};

/// The signed facts of a release. Its strings last until baler_info_release, and are "" where it has none.
#[repr(C)]
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct BalerInfo {
    /// Opaque. Zero is null.
    pub id: u64,
}
names_a!(BalerInfo, Facts, "info");

pub(crate) struct Facts {
    sequence: u64,
    name: CString,
    notes: CString,
    commit: CString,
    game: CString,
    target: CString,
    reason: CString,
}

impl BalerInfo {
    pub(crate) fn of(release: &ReleaseInfo, reason: Option<&AbandonReason>) -> Self {
        let text = |text: &Option<String>| c_string(text.as_deref().unwrap_or_default());
        Self::new(Facts {
            sequence: release.sequence,
            name: text(&release.name),
            notes: text(&release.notes),
            commit: text(&release.commit),
            game: text(&release.game),
            target: text(&release.target),
            reason: text(&reason.map(AbandonReason::to_string)),
        })
    }
}

/// The release's number in its channel.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn baler_info_sequence(info: BalerInfo, out: *mut u64) -> BalerStatus {
    // SAFETY: the header's contract.
    unsafe { give(out, || Ok(info.get()?.sequence)) }
}

/// Its version name, from `publish --name`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn baler_info_name(info: BalerInfo, out: *mut *const c_char) -> BalerStatus {
    // SAFETY: the header's contract.
    unsafe { give(out, || Ok(info.get()?.name.as_ptr())) }
}

/// Its release notes, from `publish --notes`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn baler_info_notes(info: BalerInfo, out: *mut *const c_char) -> BalerStatus {
    // SAFETY: the header's contract.
    unsafe { give(out, || Ok(info.get()?.notes.as_ptr())) }
}

/// The commit that it was built from.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn baler_info_commit(info: BalerInfo, out: *mut *const c_char) -> BalerStatus {
    // SAFETY: the header's contract.
    unsafe { give(out, || Ok(info.get()?.commit.as_ptr())) }
}

/// Its game's name, from `[game] name`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn baler_info_game(info: BalerInfo, out: *mut *const c_char) -> BalerStatus {
    // SAFETY: the header's contract.
    unsafe { give(out, || Ok(info.get()?.game.as_ptr())) }
}

/// The `--target` that it was built for.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn baler_info_target(info: BalerInfo, out: *mut *const c_char) -> BalerStatus {
    // SAFETY: the header's contract.
    unsafe { give(out, || Ok(info.get()?.target.as_ptr())) }
}

/// Why it was abandoned, if it was.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn baler_info_reason(info: BalerInfo, out: *mut *const c_char) -> BalerStatus {
    // SAFETY: the header's contract.
    unsafe { give(out, || Ok(info.get()?.reason.as_ptr())) }
}

/// Frees the facts and their strings.
#[unsafe(no_mangle)]
pub extern "C" fn baler_info_release(info: BalerInfo) -> BalerStatus {
    call(|| info.remove().map(drop))
}
