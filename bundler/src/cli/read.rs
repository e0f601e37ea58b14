//! `baler verify`, `cat` and `extract`, which read a build through the loader.

use std::path::PathBuf;

use baler_loader::Build;
use baler_manifest::format::Folder;
use baler_manifest::{Asset, Bundle};
use rayon::prelude::*;

use super::Outcome;
use super::console::{self, count, size};
use crate::export::{copy, extract};
use crate::inspect::names;

/// Decode and check every byte of a build
#[derive(clap::Args)]
pub(super) struct Verify {
    /// The build's folder, or its single file
    out: PathBuf,
}

/// Print one asset
#[derive(clap::Args)]
pub(super) struct Cat {
    /// The build's folder, or its single file
    out: PathBuf,
    /// The asset's path or address
    asset: String,
}

/// Write every asset of a build out as a file
#[derive(clap::Args)]
pub(super) struct Extract {
    /// The build's folder, or its single file
    out: PathBuf,
    /// The folder to write into
    #[arg(short = 'o', long = "output", value_name = "DIR")]
    folder: PathBuf,
    /// Replace files that have other content
    #[arg(long)]
    overwrite: bool,
}

impl Verify {
    pub fn run(&self) -> Outcome {
        let build = Build::open(&self.out)?;
        let is_partial = Folder::new(&self.out).is_partial();
        let is_due = |&bundle: &Bundle<'_>| !is_partial || self.out.join(build.bundle_file(bundle)).exists();
        let (bundles, left_out): (Vec<_>, Vec<_>) = build.manifest().bundles().partition(is_due);
        let faults: Vec<_> = bundles.par_iter().with_max_len(1).filter_map(|&it| build.verify(it).err()).collect();
        if let Some((last, others)) = faults.split_last() {
            others.iter().for_each(|fault| console::say(format_args!("error: {fault}")));
            return Err(last.clone().into());
        }
        let assets = contents(bundles.iter().flat_map(|bundle| bundle.assets()));
        console::say(format_args!("Verified {assets} in {}", count(bundles.len(), "bundle")));
        if !left_out.is_empty() {
            console::say(format_args!("  a partial install: {} not downloaded", count(left_out.len(), "bundle")));
        }
        Ok(())
    }
}

impl Cat {
    pub fn run(&self) -> Outcome {
        let build = Build::open(&self.out)?;
        let asset = names::loadable(build.manifest(), &self.asset)?;
        Ok(copy(&mut build.open_bundle(asset.bundle())?.stream(asset)?, &mut std::io::stdout().lock())?)
    }
}

impl Extract {
    pub fn run(&self) -> Outcome {
        let build = Build::open(&self.out)?;
        extract(&build, &self.folder, self.overwrite)?;
        console::say(format_args!("Extracted {} to `{}`", contents(build.manifest().assets()), self.folder.display()));
        Ok(())
    }
}

fn contents<'a>(assets: impl Iterator<Item = Asset<'a>> + Clone) -> String {
    format!("{} ({})", count(assets.clone().count(), "asset"), size(assets.map(Asset::size).sum()))
}
