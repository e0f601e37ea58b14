//! What each strategy would make of a project.

use serde::Serialize;

use crate::build::{Options, Preview, preview};
use crate::{Error, Strategy, Warning};

#[derive(Serialize)]
pub(crate) struct Comparison {
    pub assets: usize,
    pub strategies: Vec<Outcome>,
    pub warnings: Vec<Warning>,
}

#[derive(Serialize)]
pub(crate) struct Outcome {
    pub strategy: String,
    /// Whether the settings choose it.
    pub chosen: bool,
    pub bundles: usize,
    pub over_fetch: f64,
    pub loose_over_fetch: f64,
    pub opens_per_root: f64,
    /// Source bytes.
    pub median_bundle_size: u64,
    pub largest_bundle_size: u64,
}

/// Reads the project, and writes nothing.
pub(crate) fn compare(options: &Options) -> Result<Comparison, Error> {
    preview(options, compare_plans)
}

fn compare_plans(preview: Preview<'_>) -> Result<Comparison, Error> {
    let graph = preview.graph;
    let outcome = |&(word, strategy): &(&str, Strategy)| {
        let plan = preview.plan(strategy)?;
        let mut sizes: Vec<u64> =
            plan.bundles.iter().map(|it| graph.distinct_size(it.assets.iter().copied())).collect();
        sizes.sort_unstable();
        Ok(Outcome {
            strategy: word.to_owned(),
            chosen: strategy == preview.strategy(),
            bundles: sizes.len(),
            over_fetch: plan.figures.over_fetch(),
            loose_over_fetch: plan.figures.loose_over_fetch(),
            opens_per_root: plan.figures.opens_per_root(),
            median_bundle_size: sizes.get(sizes.len() / 2).copied().unwrap_or(0),
            largest_bundle_size: sizes.last().copied().unwrap_or(0),
        })
    };
    let strategies = Strategy::WORDS.iter().map(outcome).collect::<Result<_, Error>>()?;
    Ok(Comparison { assets: graph.assets.len(), strategies, warnings: preview.warnings })
}
