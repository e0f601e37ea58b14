//! Reads the build `out`, beside zips of the same files and the loose files.

use std::fs::{self, File};
use std::hint::black_box;
use std::io::{self, BufReader, Read};

use baler_loader::{Build, Loader};
use baler_manifest::format::BundleIndex;
use baler_manifest::{Asset, BundleKind, Hash};
use zip::write::SimpleFileOptions;
use zip::{CompressionMethod, ZipArchive, ZipWriter};

use crate::tools::{Scratch, timed};
use crate::{Result, physfs, table};

const SMALL: u64 = 16 << 10;

type Zip = ZipArchive<BufReader<File>>;

/// Without `is_full`, it only reads all assets.
pub fn measure(scratch: &Scratch, is_full: bool) -> Result {
    let build = Build::open(scratch.path("out"))?;
    let names: Vec<&str> = build.manifest().assets().map(Asset::path).collect();
    write_zstd_zip(scratch, &names)?;
    scratch.shell("sync")?;
    if !is_full {
        return everything(scratch, &names);
    }
    open_and_look_up(scratch, names.get(names.len() / 2).ok_or("the folder has no assets")?)?;
    everything(scratch, &names)?;
    traced(scratch, &names)?;
    small_assets(scratch, &build)
}

fn write_zstd_zip(scratch: &Scratch, names: &[&str]) -> Result {
    let mut zip = ZipWriter::new(io::BufWriter::new(File::create(scratch.path("zstd.zip"))?));
    for name in names {
        zip.start_file(*name, SimpleFileOptions::default().compression_method(CompressionMethod::Zstd))?;
        io::copy(&mut File::open(scratch.path("game").join(name))?, &mut zip)?;
    }
    Ok(zip.finish().map(drop)?)
}

fn open_zip(scratch: &Scratch, file: &str) -> Result<Zip> {
    Ok(ZipArchive::new(BufReader::new(File::open(scratch.path(file))?))?)
}

fn open_and_look_up(scratch: &Scratch, name: &str) -> Result {
    let ours = || Ok(Loader::open(scratch.path("out")).and_then(|loader| Ok((loader.find(name)?, loader)))?);
    let theirs = || open_zip(scratch, "deflate.zip").map(|zip| (zip.index_for_name(name), zip));
    let [ours, zip] = scratch.medians([&mut || Ok(timed(ours)?.1), &mut || Ok(timed(theirs)?.1)])?;
    table::times("open, and look up one asset", ours, "zip crate", zip);
    Ok(())
}

/// Both sides give each asset by name, and one byte of each page is looked at, so that lent bytes are really read.
fn everything(scratch: &Scratch, names: &[&str]) -> Result {
    let look = |bytes: &[u8]| _ = black_box(bytes.iter().step_by(4096).fold(0, |sum: u8, byte| sum ^ byte));
    let ours = |verify: bool| {
        let loader = Loader::builder().threads(0).verify(verify).open(scratch.path("out"))?;
        // The last handle is held until the next is there, so a bundle stays open from one of its assets to the next.
        let mut held = None;
        for name in names {
            look(held.insert(loader.load(name)?).bytes());
        }
        Ok(())
    };
    let theirs = |file: &str| {
        let (mut zip, mut bytes) = (open_zip(scratch, file)?, Vec::new());
        for name in names {
            bytes.clear();
            zip.by_name(name)?.read_to_end(&mut bytes)?;
            look(&bytes);
        }
        Ok(())
    };
    let [verified, deflate, physfs, unverified, zstd, verify, unzip, cat] = scratch.medians([
        &mut || Ok(timed(|| ours(true))?.1),
        &mut || Ok(timed(|| theirs("deflate.zip"))?.1),
        &mut || physfs::read_all(scratch, "deflate.zip", names),
        &mut || Ok(timed(|| ours(false))?.1),
        &mut || Ok(timed(|| theirs("zstd.zip"))?.1),
        &mut || scratch.run(crate::tools::command("baler verify out").env("RAYON_NUM_THREADS", "1")),
        &mut || scratch.line("unzip -tq deflate.zip"),
        &mut || scratch.line("find game -type f -exec cat {} +"),
    ])?;
    table::times("read all, verified", verified, "zip crate, deflate", deflate);
    table::times("read all, verified", verified, "PhysFS, deflate", physfs);
    table::times("`baler verify` on one thread", verify, "`unzip -t`", unzip);
    table::times("`baler verify` on one thread", verify, "`cat` of the loose files", cat);
    table::times("read all, unverified", unverified, "zip crate, zstd", zstd);
    Ok(())
}

/// Every asset, verified, in loads of one and of a hundred.
fn traced(scratch: &Scratch, names: &[&str]) -> Result {
    for (what, size) in [("one asset", 1), ("100 assets", 100)] {
        let run = |is_traced: bool| {
            let (loader, mut _held) = (Loader::builder().threads(0).open(scratch.path("out"))?, None);
            if is_traced {
                loader.trace(scratch.path("run.trace"))?;
            }
            let load_all =
                || Ok(names.chunks(size).try_for_each(|it| loader.load_all(it).map(|it| _held = Some(it)))?);
            Ok(timed(load_all)?.1)
        };
        let [on, off] = scratch.medians([&mut || run(true), &mut || run(false)])?;
        table::times(&format!("read all with a trace, {what} a load"), on, "no trace", off);
    }
    Ok(())
}

/// Each bundle is held open by its first asset, and the other small ones are read in a shuffled order.
fn small_assets(scratch: &Scratch, build: &Build) -> Result {
    let (mut anchors, mut plain, mut compressed) = (Vec::new(), Vec::new(), Vec::new());
    for bundle in build.manifest().bundles().filter(|bundle| bundle.kind() != BundleKind::Raw) {
        let file = build.open_stored(bundle)?;
        let index = BundleIndex::read(build.codec(), file.size(), |range| file.read(range))?;
        let mut assets = bundle.contents().filter(|asset| asset.dependencies().len() + asset.dependents().len() == 0);
        anchors.extend(assets.next().map(Asset::path));
        for asset in assets.filter(|asset| asset.size() <= SMALL) {
            let is_plain = build.codec().stores_plain(index.entry(asset.slot(), asset.size())?);
            if is_plain { &mut plain } else { &mut compressed }.push(asset.path());
        }
    }
    for (kind, mut names) in [("raw", plain), ("compressed", compressed)].into_iter().filter(|kind| !kind.1.is_empty())
    {
        names.sort_by_cached_key(|name| Hash::of(name.as_bytes()));
        let paths: Vec<_> = names.iter().map(|name| scratch.path("game").join(name)).collect();
        let sum = |bytes: &[u8]| _ = black_box(bytes.iter().step_by(64).fold(0, |sum: u8, byte| sum ^ byte));
        let ours = |verify: bool| -> Result<f64> {
            let loader = Loader::builder().threads(0).verify(verify).open(scratch.path("out"))?;
            let _open = loader.load_all(&anchors)?;
            Ok(timed(|| Ok(names.iter().try_for_each(|name| loader.load(name).map(|asset| sum(asset.bytes())))?))?.1)
        };
        let loose = || Ok(paths.iter().try_for_each(|path| fs::read(path).map(|bytes| sum(&bytes)))?);
        let times = scratch.medians([&mut || ours(false), &mut || ours(true), &mut || Ok(timed(loose)?.1)])?;
        let [unverified, verified, loose] = times.map(|seconds| seconds / names.len() as f64);
        table::times(&format!("one small asset, {kind}, unverified"), unverified, "the loose file", loose);
        table::times(&format!("one small asset, {kind}, verified"), verified, "the loose file", loose);
    }
    Ok(())
}
