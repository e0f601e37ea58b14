//! Clean builds, sizes and rebuilds of the folder `game`.

use std::fs;
use std::io::Write;

use baler_loader::Build;

use crate::tools::{Scratch, command};
use crate::{Result, table};

pub const BUILD: &str = "baler build game -o out";
const SQUASH: &str = "mksquashfs game game.squashfs -noappend -quiet -no-progress -comp zstd";

/// Returns the ratio to the faster peer.
pub fn clean(scratch: &Scratch) -> Result<f64> {
    // What one run leaves unwritten must not slow the next.
    let clear = || scratch.shell("rm -rf out game.cat game.squashfs game.tar.zst; sync");
    let [cat, squash, tar, ours] = scratch.medians([
        &mut || clear().and_then(|_| scratch.shell("find game -type f -exec cat {} + >game.cat")),
        &mut || clear().and_then(|_| scratch.line(&format!("{SQUASH} -Xcompression-level 3"))),
        &mut || clear().and_then(|_| scratch.shell("tar -cf - game | zstd -q -3 -T0 -o game.tar.zst")),
        &mut || clear().and_then(|_| scratch.line(BUILD)),
    ])?;
    table::times("clean build", ours, "mksquashfs, zstd 3", squash);
    table::times("clean build", ours, "tar, `zstd -3 -T0`", tar);
    table::times("clean build", ours, "`cat` into one file", cat);
    clear()?;
    table::memory("its peak memory", scratch.with_memory(BUILD)?.1);
    Ok(ours / squash.min(tar))
}

pub fn zip(scratch: &Scratch) -> Result {
    scratch.shell("cd game && zip -q -r -6 ../deflate.zip .").map(drop)
}

/// Leaves `deflate.zip` behind.
pub fn sizes(scratch: &Scratch, with_release: bool) -> Result {
    let peer_size = |file: &str| fs::metadata(scratch.path(file)).map(|metadata| metadata.len());
    zip(scratch)?;
    table::sizes("size", size(scratch, "out")?, "`zip -6`", peer_size("deflate.zip")?);
    if with_release {
        let (ours, squash) = (scratch.line("baler build game -o release --profile release")?, scratch.line(SQUASH)?);
        let peer = "mksquashfs, zstd 15";
        table::sizes("size under `release`", size(scratch, "release")?, peer, peer_size("game.squashfs")?);
        table::times("its build, run once", ours, peer, squash);
    }
    Ok(())
}

fn size(scratch: &Scratch, out: &str) -> Result<u64> {
    let build = Build::open(scratch.path(out))?;
    let bundles = build.manifest().bundles().map(|bundle| build.stored_size(bundle));
    Ok(bundles.sum::<std::result::Result<u64, _>>()? + build.manifest().as_bytes().len() as u64)
}

pub fn rebuilds(scratch: &Scratch) -> Result {
    let manifest = baler::Manifest::open(scratch.path("out"))?;
    let small: Vec<_> = manifest.assets().filter(|asset| asset.size() < 16 << 10).collect();
    let edited = scratch.path("game").join(small.get(small.len() / 2).ok_or("the folder has no small file")?.path());
    scratch.shell("sync")?;

    let [find, unchanged, one_edit] = scratch.medians([
        &mut || scratch.run(command("find game -type f -printf").arg("%p %s %T@")),
        &mut || scratch.line(BUILD).and_then(|_| scratch.line(BUILD)),
        &mut || {
            fs::File::options().append(true).open(&edited)?.write_all(b"\n")?;
            scratch.line(BUILD)
        },
    ])?;
    table::times("rebuild, nothing changed", unchanged, "`find -printf`", find);
    table::times("rebuild, one small edit", one_edit, "`find -printf`", find);

    let [b3sum, touched] = scratch
        .medians([&mut || scratch.line("find game -type f -exec b3sum {} +"), &mut || {
            scratch.line("find game -type f -exec touch {} +").and_then(|_| scratch.line(BUILD))
        }])?;
    table::times("rebuild, all dates new", touched, "`b3sum`", b3sum);
    Ok(())
}
