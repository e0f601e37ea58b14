//! Installs whose bundles are stored in an engine's form.

use std::io;

use baler_loader::update::{Error, ErrorKind, Layout, Monitor, Selection, StagedBundle};
use baler_manifest::godot::write_pack;

use crate::game::{Game, available, update};
use crate::support::files;

struct Packs;

impl Layout for Packs {
    fn store(&self, staged: StagedBundle<'_>) -> Result<(), Error> {
        staged.convert(|bundle, file, out| write_pack(bundle, file.size(), |range| file.read(range), out))
    }
}

struct Failing;

impl Layout for Failing {
    fn store(&self, staged: StagedBundle<'_>) -> Result<(), Error> {
        staged.convert(|_, _, out| Ok(out.write_all(b"half").and(Err(io::Error::other("no room")))?))
    }
}

#[test]
fn a_layout_stores_updates_and_fetches_on_demand_and_the_next_update_is_a_patch() {
    let game = Game::new();
    let updater = || game.updater().layout(Packs).fetch_on_demand(Monitor::new());
    game.publish();
    game.assert_is_current(&update(updater(), &Selection::labels(["x"])).unwrap());

    game.edit("x.bin", "new").edit("film.raw", "new").publish();
    let patch = available(updater(), &Selection::everything());
    assert!(patch.size() < 2000, "{} bytes", patch.size());
    game.assert_is_current(&patch.download(&Monitor::new()).unwrap());
    let stored = files(&game.install().join("bundles"));
    assert!(!stored.is_empty() && stored.values().all(|bytes| bytes.starts_with(b"GDPC")));
    game.assert_is_current(&game.open_install());
}

#[test]
fn a_layout_that_fails_leaves_the_install_on_its_release() {
    let game = Game::installed();
    let before = game.played();
    game.edit("x.bin", "new").publish();
    let error = update(game.updater().layout(Failing), &Selection::everything()).unwrap_err();
    assert!(error.kind() == ErrorKind::Io && error.to_string().contains("no room"), "{error}");
    assert!(game.played() == before);
    game.assert_is_current(&game.update().unwrap());
    assert!(files(&game.install()).keys().all(|name| !name.ends_with(".converted")));
}
