//! Messages for people on stderr, and JSON for scripts on stdout.

use std::fmt::Display;
use std::io::{self, BufWriter, Write};

use super::actions;
use crate::Warning;
pub(super) use crate::inspect::words::{count, plain, size};

/// How many warnings of one kind are shown before the rest are counted.
const WARNINGS_PER_KIND: usize = 5;

/// One line on stderr. A closed stderr is no reason to stop.
pub(super) fn say(line: impl Display) {
    let _ = io::stderr().write_all((actions::defuse(plain(&line.to_string())) + "\n").as_bytes());
}

pub(super) fn print_json(value: &impl serde::Serialize) -> io::Result<()> {
    let mut out = BufWriter::new(io::stdout().lock());
    serde_json::to_writer(&mut out, value)?;
    writeln!(out)?;
    out.flush()
}

pub(super) fn print_if(is_wanted: bool, value: &impl serde::Serialize) -> super::Outcome {
    if is_wanted { Ok(print_json(value)?) } else { Ok(()) }
}

/// `warnings` are sorted by kind.
pub(super) fn warnings(warnings: &[Warning], shows_all: bool) {
    findings("warning", warnings, shows_all);
}

/// As [`warnings`], with another word in front of each.
pub(super) fn findings(level: &str, warnings: &[Warning], shows_all: bool) {
    for kind in warnings.chunk_by(|a, b| a.kind == b.kind) {
        let shown = if shows_all { kind } else { &kind[..kind.len().min(WARNINGS_PER_KIND)] };
        for same_hint in shown.chunk_by(|a, b| a.hint == b.hint) {
            same_hint.iter().for_each(|warning| say(format_args!("{level}: {warning}")));
            say(format_args!("  hint: {}", same_hint[0].hint));
        }
        if shown.len() < kind.len() {
            say(format_args!("  and {} more of this kind; `--all-warnings` lists them", kind.len() - shown.len()));
        }
    }
}
