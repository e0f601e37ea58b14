//! The level manager, with callbacks that call it again.

use std::ffi::{c_char, c_void};
use std::ptr::null;

use baler_c::BalerPhase::*;
use baler_c::BalerStatus::*;
use baler_c::*;

use crate::pools::{POOL, WALL, calls, manager, note, spawn};
use crate::{bytes, c_path, game, get, names, open, status, string};

const TABLE: &str = r#"{"transitions": [{"name": "fade", "out": 2, "in": 2}], "levels": [
    {"name": "town", "scene": "one.map", "args": {"mode": "easy", "waves": 3}},
    {"name": "arena", "scene": "two.map", "transition": "fade"}]}"#;

/// It goes on to the next level at once if the argument `skip` is there.
unsafe extern "C" fn on_enter(_: *mut c_void, levels: BalerLevels, name: *const c_char) {
    let args = [c"mode", c"waves", c"skip"].map(|key| names(get!(baler_level_arg(levels, key.as_ptr()))).concat());
    note(format!("enter {} {}", string(name), args.join(",")));
    if !args[2].is_empty() {
        get!(baler_levels_load_next(levels, null()));
        note(format!("{:?}", [baler_levels_release(levels), baler_levels_update(levels, 0.0)]));
    }
}

unsafe extern "C" fn on_exit(_: *mut c_void, levels: BalerLevels, _: *const c_char) {
    note(format!("exit {}", names(get!(baler_level_name(levels))).concat()));
}

struct Game {
    _folder: tempfile::TempDir,
    loader: BalerLoader,
    levels: BalerLevels,
}

impl Game {
    fn new() -> Self {
        let build = game().asset("levels.json", TABLE);
        let (_folder, loader) = open(&build, BalerOptions { flags: BALER_NO_THREADS, ..Default::default() });
        let host = BalerLevelHost { on_enter: Some(on_enter), on_exit: Some(on_exit), ..Default::default() };
        Self { _folder, loader, levels: get!(baler_levels_open(loader, c"levels.json".as_ptr(), &host)) }
    }

    /// Does all that can be done at this time.
    fn settle(&self, now: f64) -> BalerSwitching {
        for _ in 0..6 {
            assert_eq!(baler_levels_update(self.levels, now), BalerOk);
            get!(baler_work(self.loader, usize::MAX));
        }
        get!(baler_levels_switching(self.levels))
    }
}

#[test]
fn a_callback_can_ask_for_a_switch_but_not_release() {
    let game @ Game { levels, .. } = Game::new();
    let options = BalerSwitchOptions { args: cr#"{"waves": 5, "skip": true}"#.as_ptr(), ..Default::default() };
    let ticket = get!(baler_levels_load(levels, c"town".as_ptr(), &options));
    assert_eq!(
        (baler_ticket_poll(ticket), get!(baler_levels_switching(levels)).phase),
        (BalerPending, BalerPhaseWaiting)
    );
    game.settle(0.0);
    assert_eq!(calls(), ["enter town easy,5,true", "[BalerInCallback, BalerInCallback]"]);
    assert_eq!(baler_ticket_poll(ticket), BalerOk);

    let BalerSwitching { phase, cover, .. } = game.settle(1.0);
    assert_eq!(
        (phase, cover, names(get!(baler_levels_transition(levels))).concat()),
        (BalerPhaseOut, 0.5, "fade".into())
    );
    assert_eq!([game.settle(2.0).phase, game.settle(4.0).phase], [BalerPhaseIn, BalerPhaseIdle]);
    assert_eq!(bytes(get!(baler_group_get(get!(baler_level_assets(levels)), 0))), b"two");
    assert!(!get!(baler_level_is_stale(levels)));
    assert_eq!([baler_levels_release(levels), baler_ticket_poll(ticket)], [BalerOk, BalerBadHandle]);
    assert_eq!(calls(), ["exit town", "enter arena ,,", "exit arena"]);
}

#[test]
fn a_switch_that_cannot_happen_says_why() {
    let Game { levels, .. } = Game::new();
    assert_eq!(
        [status!(baler_levels_load(levels, c"moon".as_ptr(), null())), status!(baler_level_name(levels))],
        [BalerNotFound; 2]
    );
    let options = BalerSwitchOptions { args: c"[1]".as_ptr(), ..Default::default() };
    assert_eq!(status!(baler_levels_load_next(levels, &options)), BalerBadArgument);
    let (failed, cancelled) =
        (get!(baler_levels_load_previous(levels, null())), get!(baler_levels_reload(levels, null())));
    assert!(get!(baler_ticket_cancel(cancelled)) && !get!(baler_ticket_cancel(cancelled)));
    assert_eq!([baler_levels_update(levels, 0.0), baler_ticket_poll(failed)], [BalerNotFound; 2]);
    assert_eq!(
        [baler_ticket_poll(cancelled), baler_ticket_poll(BalerTicket { levels, id: 0 })],
        [BalerCancelled, BalerBadHandle]
    );
}

#[test]
fn a_mod_adds_levels_unless_its_table_has_faults() {
    let (game, folder) = (Game::new(), tempfile::tempdir().unwrap());
    let table = folder.path().join("levels.json");
    std::fs::write(&table, r#"{"levels": [{"name": "demo", "scene": "two.map"}]}"#).unwrap();
    get!(baler_mount_loose(game.loader, c_path(folder.path()).as_ptr(), 1));
    game.settle(0.0);
    std::fs::write(&table, "{").unwrap();
    get!(baler_reload(game.loader));
    assert_eq!(baler_levels_update(game.levels, 0.0), BalerDamaged);
    assert_eq!(names(get!(baler_levels_list(game.levels))), ["town", "arena", "demo"]);
    let request = get!(baler_levels_preload(game.levels, c"demo".as_ptr()));
    assert_eq!((baler_request_wait(request), bytes(get!(baler_request_asset(request)))), (BalerOk, b"two".into()));
}

#[test]
fn a_pool_ends_with_its_level() {
    let game = Game::new();
    let pools = manager(game.loader);
    get!(baler_levels_load(
        game.levels,
        c"arena".as_ptr(),
        &BalerSwitchOptions { transition: c"".as_ptr(), ..Default::default() }
    ));
    assert_eq!(game.settle(0.0).phase, BalerPhaseIdle);
    assert_eq!(unsafe { baler_level_add_pool(game.levels, pools, POOL.as_ptr(), null()) }, BalerOk);
    assert_eq!(spawn(pools, WALL, 0).0, BalerOk);
    get!(baler_levels_unload(game.levels));
    game.settle(0.0);
    assert_eq!([baler_pools_update(pools, 0.0), spawn(pools, WALL, 0).0], [BalerOk, BalerNotFound]);
    assert_eq!(calls()[1..], ["spawn stone 0", "exit arena", "despawn stone", "destroy stone"]);
}
