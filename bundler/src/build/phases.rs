//! Calls the six phases in a row.

use std::path::Path;

use baler_manifest::format::FolderWriter;

use super::cache::LocalCache;
use super::commit::{Built, commit};
use super::cook::cook;
use super::inputs::Inputs;
use super::link::link;
use super::options::Options;
use super::output;
use super::pack::Packer;
use super::plan::plan;
use super::read::read;
use crate::error::Error;
use crate::report::{Progress, Report};

/// An editor may be saving a file just as the build reads it.
const ATTEMPTS: usize = 3;

pub(crate) fn build(options: &Options, out: &Path) -> Result<Report, Error> {
    with_output(&Inputs::load(options)?, out, run_phases)
}

fn run_phases(inputs: &Inputs<'_>, out: &FolderWriter, cache: &LocalCache) -> Result<Report, Error> {
    let (records, bundle_stamps) = cache.decode(&inputs.scanners.fingerprint());
    inputs.show(Progress::Scanning);
    let sources = read(inputs, Some(out.folder().path()), records)?;
    let cooked = cook(inputs, &sources)?;
    let artifacts = cooked.artifacts(&sources);
    let (graph, diagnostics) = link(inputs, &artifacts, &sources.diagnostics)?;
    diagnostics.check(inputs.options.is_strict)?;
    inputs.show(Progress::Planning { assets: graph.assets.len() });
    let plan = plan(&graph, inputs.rules(), inputs.previous.as_ref())?;
    let packed = Packer::new(inputs, &graph, out, bundle_stamps.as_ref()).pack(&plan)?;
    commit(inputs, out, cache, Built { sources: &sources, graph: &graph, plan: &plan, packed, diagnostics })
}

/// Runs `phases` on the build's threads with the output locked, and again if a file changes under them.
pub(super) fn with_output<T: Send>(
    inputs: &Inputs<'_>,
    out: &Path,
    phases: impl Fn(&Inputs<'_>, &FolderWriter, &LocalCache) -> Result<T, Error> + Send + Sync,
) -> Result<T, Error> {
    let out = output::lock(inputs, out)?;
    let threads = rayon::ThreadPoolBuilder::new().num_threads(inputs.options.threads()).build();
    threads.map_err(std::io::Error::other).map_err(Error::at(&inputs.root))?.install(|| {
        let cache = || if inputs.options.is_incremental { LocalCache::read(out.folder()) } else { LocalCache::OFF };
        for _ in 1..ATTEMPTS {
            match phases(inputs, &out, &cache()) {
                Err(Error::Changed { .. }) => {}
                // A bundle that was kept for its stamp turned out to be damaged.
                Err(error) if error.is_damage_in(out.folder().path()) => break,
                result => return result,
            }
        }
        // The last attempt trusts no stamps, in case the change was one that they missed.
        phases(inputs, &out, &LocalCache::OFF)
    })
}
