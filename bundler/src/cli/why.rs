//! `baler why`.

use std::io;
use std::path::PathBuf;

use super::Outcome;
use super::console::{self, count};
use super::keys::Keys;
use super::screen::{self, Form, Screen};
use crate::inspect::words::{chain, some_of};
use crate::inspect::{names, why};

/// Show why an asset ships: a shortest chain from each root that loads it
#[derive(clap::Args)]
pub(super) struct Why {
    /// The build's folder, or its single file
    out: PathBuf,
    /// The asset's path, the end of it, or its address
    asset: String,
    #[command(flatten)]
    form: Form,
}

impl Why {
    pub fn run(&self, keys: &Keys) -> Outcome {
        let build = keys.open(&self.out)?;
        let asset = names::asset(build.manifest(), &self.asset)?;
        let inspection = screen::inspect(&build, &self.out);
        let mut why = why::Why::new(&inspection, asset);
        let (total, most) = (why.roots.len(), self.form.most());
        why.truncate(most);
        Ok(if self.form.json {
            console::print_json(&why)
        } else {
            Screen::show(most, |it| show(it, &why, inspection.cooked_sentence(asset), total, most))
        }?)
    }
}

fn show(screen: &mut Screen, why: &why::Why<'_>, cooked: Option<String>, total: usize, most: usize) -> io::Result<()> {
    screen.heading(format_args!("{} ships for {}", why.asset, count(total, "root")))?;
    screen.fact("cooked", &cooked.unwrap_or_default())?;
    for (root, steps) in why.roots.iter().zip(why.chains.iter()) {
        screen.line("")?;
        screen.line(format_args!("  {}", root.path))?;
        screen.aside(format_args!("    a root: {}", root.origin.sentence()))?;
        for (how, names) in [("weakly", &root.weak_referrers), ("under its variants' name", &root.late_referrers)] {
            if !names.is_empty() {
                screen.aside(format_args!("    referred to {how} by {}", some_of(names, most.div_ceil(3))))?;
            }
        }
        for step in chain(&steps[1..]) {
            screen.line(format_args!("    → {step}"))?;
        }
    }
    screen.rest(total)
}
