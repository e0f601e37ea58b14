//! Completes the build's identity, which its pointer holds.

use std::cell::LazyCell;

use baler_manifest::format::{FolderWriter, Identity, Pointer};

use crate::build::history::History;
use crate::build::inputs::Inputs;
use crate::build::pack::{Packed, State, staged_path};
use crate::build::read::Sources;
use crate::engines::{self, Executable};
use crate::error::Error;
use crate::measure::budgets::Measured;
use crate::measure::weights::Weights;

pub(super) fn pointer(
    inputs: &Inputs<'_>,
    out: &FolderWriter,
    sources: &Sources,
    packed: &Packed,
    Executable { game_version, channel, runtime }: Executable,
) -> Result<Pointer, Error> {
    let (manifest, history) = (packed.manifest.hash(), History::read(&inputs.root)?);
    // The same content keeps its date, so that a rebuild with no change writes nothing.
    let before = out.folder().pointer().ok().filter(|before| before.manifest == manifest);
    // An engine's export may lie in the project, and what it has left out changes no build.
    let counts = |name: &&str| {
        !engines::is_generated(name)
            && (inputs.options.engine_pack.is_none() || packed.manifest.exact_asset(name).is_some())
    };
    let names = sources.files.iter().map(|source| source.file.name.as_str()).filter(counts);
    let identity = Identity {
        date: Some(history.date(before.as_ref().map(|before| &before.identity), names)),
        commit: history.commit(),
        is_over_budget: is_over_budget(inputs, out, packed)?,
        requires: inputs.settings.game.requires.max(game_version),
        channel,
        runtime,
        ..inputs.identity()?
    };
    Ok(Pointer { manifest, encoding: inputs.codec.encoding(), identity })
}

fn is_over_budget(inputs: &Inputs<'_>, out: &FolderWriter, packed: &Packed) -> Result<bool, Error> {
    let (budgets, Packed { manifest, bundles, .. }) = (&inputs.settings.budgets, packed);
    let size = |id| match bundles[id].state {
        State::Kept(stamp) => Ok(stamp.size()),
        // Only this budget is worth a look at each new file.
        State::Staged if budgets.total_size.is_some() => {
            let path = staged_path(out, id);
            Ok(path.metadata().map_err(Error::at(&path))?.len())
        }
        State::Staged => Ok(0),
    };
    let stored = &bundles.ids().map(size).collect::<Result<Vec<_>, Error>>()?;
    let weights = LazyCell::new(|| Weights::new(manifest, stored));
    Ok(Measured { manifest, stored, weights: &|| &weights }.verdicts(budgets).iter().any(|verdict| !verdict.passed))
}
