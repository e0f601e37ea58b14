//! Asking for changes of level, and following them.

use std::ffi::c_char;

use baler_loader::level::{Args, LevelManager, Phase, Switch, Ticket, TicketStatus};

use crate::boundary::{call, give, optional_text, text};
use crate::options::{Options, end_of, read_options};
use crate::status::{BalerStatus, Failure, Outcome};
use crate::table::Id;
use crate::{BalerLevels, BalerNames, BalerRequest};

/// One switch that was asked for. It needs no release, and gives BALER_BAD_HANDLE once 256 later ones have ended.
#[repr(C)]
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct BalerTicket {
    /// Its manager.
    pub levels: BalerLevels,
    /// Opaque. Zero is null.
    pub id: u64,
}

/// What one switch does differently from its level's row in the table. Start from `{0}`.
#[repr(C)]
#[derive(Debug, Clone, Copy, Default)]
pub struct BalerSwitchOptions {
    /// Zero.
    pub flags: u32,
    /// The name of another transition to play, or "" for none.
    pub transition: *const c_char,
    /// A JSON object, whose members replace or add to the row's arguments.
    pub args: *const c_char,
}

// SAFETY: it starts with its flags, and holds only numbers and pointers.
unsafe impl Options for BalerSwitchOptions {
    const FIRST_SIZE: usize = end_of!(Self, args: *const c_char);
}

/// What a level manager is doing.
#[repr(i32)]
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum BalerPhase {
    /// No switch is under way or waiting.
    #[default]
    BalerPhaseIdle = 0,
    /// A switch starts at the next update.
    BalerPhaseWaiting = 1,
    /// The transition covers the old level.
    BalerPhaseOut = 2,
    /// The new level's assets are loading.
    BalerPhaseLoading = 3,
    /// The transition uncovers the new level, or the old one if loading failed.
    BalerPhaseIn = 4,
}

/// What to draw a transition or a loading screen from. Each number is from 0 to 1.
#[repr(C)]
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct BalerSwitching {
    /// The phase as of the latest update.
    pub phase: BalerPhase,
    /// How much of the phase is done.
    pub fraction: f32,
    /// How much of the screen the transition covers.
    pub cover: f32,
    /// How much of the whole switch is done. It never falls.
    pub progress: f32,
}

fn stale() -> Failure {
    Failure::new(BalerStatus::BalerBadHandle, "the ticket is null, or ended long ago")
}

impl BalerTicket {
    fn with<T>(self, body: impl FnOnce(&mut LevelManager, Ticket) -> Outcome<T>) -> Outcome<T> {
        self.levels.with_queue(|manager| {
            let ticket = Ticket::from_bits(self.id).filter(|&ticket| manager.status(ticket).is_some());
            body(manager, ticket.ok_or_else(stale)?)
        })
    }
}

/// # Safety
/// `options` is as the header's contract says.
unsafe fn request(levels: BalerLevels, switch: Switch, options: *const BalerSwitchOptions) -> Outcome<BalerTicket> {
    // SAFETY: the caller's promise.
    let (transition, args) = unsafe {
        let options = read_options(options);
        Failure::unless_known(options.flags, 0)?;
        (optional_text(options.transition, "transition")?, optional_text(options.args, "args")?)
    };
    let args: Args = serde_json::from_str(args.unwrap_or("{}"))
        .map_err(|error| Failure::argument(format_args!("`args` is not a JSON object: {error}")))?;
    let switch = args.into_iter().fold(switch, |switch, (key, value)| switch.with_arg(&key, value));
    let switch = match transition {
        None => switch,
        Some("") => switch.without_transition(),
        Some(name) => switch.with_transition(name),
    };
    levels.with_queue(|manager| Ok(BalerTicket { levels, id: manager.request(switch)?.to_bits() }))
}

/// Queues a switch to the level with this name. `options` may be null, here and in the next three functions.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn baler_levels_load(
    levels: BalerLevels,
    name: *const c_char,
    options: *const BalerSwitchOptions,
    out: *mut BalerTicket,
) -> BalerStatus {
    // SAFETY: the header's contract.
    unsafe { give(out, || request(levels, Switch::to(text(name, "name")?), options)) }
}

/// Queues a switch to the level after the one that is current when it starts, or to the first level.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn baler_levels_load_next(
    levels: BalerLevels,
    options: *const BalerSwitchOptions,
    out: *mut BalerTicket,
) -> BalerStatus {
    // SAFETY: the header's contract.
    unsafe { give(out, || request(levels, Switch::next(), options)) }
}

/// Queues a switch to the level before the one that is current when it starts.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn baler_levels_load_previous(
    levels: BalerLevels,
    options: *const BalerSwitchOptions,
    out: *mut BalerTicket,
) -> BalerStatus {
    // SAFETY: the header's contract.
    unsafe { give(out, || request(levels, Switch::previous(), options)) }
}

/// Queues a switch out of the current level and into it again, with the arguments that it was given.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn baler_levels_reload(
    levels: BalerLevels,
    options: *const BalerSwitchOptions,
    out: *mut BalerTicket,
) -> BalerStatus {
    // SAFETY: the header's contract.
    unsafe { give(out, || request(levels, Switch::reload(), options)) }
}

/// Queues leaving the current level for none.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn baler_levels_unload(levels: BalerLevels, out: *mut BalerTicket) -> BalerStatus {
    // SAFETY: the header's contract.
    unsafe { give(out, || levels.with_queue(|manager| Ok(BalerTicket { levels, id: manager.unload().to_bits() }))) }
}

/// Loads a level's assets ahead at a low priority, and holds them until the request is released.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn baler_levels_preload(
    levels: BalerLevels,
    name: *const c_char,
    out: *mut BalerRequest,
) -> BalerStatus {
    // SAFETY: the header's contract.
    unsafe { give(out, || levels.with_queue(|manager| Ok(BalerRequest::new(manager.preload(text(name, "name")?)?)))) }
}

/// How far the switch that is under way has come.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn baler_levels_switching(levels: BalerLevels, out: *mut BalerSwitching) -> BalerStatus {
    let state = |manager: &mut LevelManager| {
        let Some(switching) = manager.switching() else {
            let phase = if manager.is_idle() { BalerPhase::BalerPhaseIdle } else { BalerPhase::BalerPhaseWaiting };
            return Ok(BalerSwitching { phase, ..Default::default() });
        };
        let phase = match switching.phase() {
            Phase::Out => BalerPhase::BalerPhaseOut,
            Phase::In => BalerPhase::BalerPhaseIn,
            _ => BalerPhase::BalerPhaseLoading,
        };
        let (fraction, cover, progress) = (switching.fraction(), switching.cover(), switching.progress());
        Ok(BalerSwitching { phase, fraction, cover, progress })
    };
    // SAFETY: the header's contract.
    unsafe { give(out, || levels.get()?.manager.with(state)) }
}

/// The name of the transition that is playing, as the one name in a list. The list is empty if none is.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn baler_levels_transition(levels: BalerLevels, out: *mut BalerNames) -> BalerStatus {
    let name = |manager: &mut LevelManager| Ok(BalerNames::of(manager.switching().and_then(|it| it.transition())));
    // SAFETY: the header's contract.
    unsafe { give(out, || levels.get()?.manager.with(name)) }
}

/// BALER_PENDING until the switch and its transition are over, and then BALER_OK, BALER_CANCELLED or why it failed.
#[unsafe(no_mangle)]
pub extern "C" fn baler_ticket_poll(ticket: BalerTicket) -> BalerStatus {
    call(|| {
        ticket.with(|manager, ticket| match manager.status(ticket) {
            Some(TicketStatus::Done) => Ok(()),
            Some(TicketStatus::Failed(error)) => Err(error.clone().into()),
            Some(TicketStatus::Cancelled) => Err(Failure::new(BalerStatus::BalerCancelled, "the switch was cancelled")),
            _ => Err(Failure::pending()),
        })
    })
}

/// Cancels a switch that has not started, and gives whether it did.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn baler_ticket_cancel(ticket: BalerTicket, out: *mut bool) -> BalerStatus {
    // SAFETY: the header's contract.
    unsafe { give(out, || ticket.with(|manager, ticket| Ok(manager.cancel(ticket)))) }
}
