//! Builds projects through the library and the binary.

mod commands;
mod damage;
mod faults;
mod growth;
mod incremental;
mod invariants;
mod layout;
mod left_out;
mod output;
mod previous;
mod secrets;
mod settings;
mod shared_cache;
mod skipping;
#[path = "../support/mod.rs"]
mod support;
mod walk;
mod windows;

use baler::Strategy;

const STRATEGIES: [Strategy; 5] =
    [Strategy::PerAsset, Strategy::InDegree, Strategy::Shared, Strategy::Compact, Strategy::Web];
