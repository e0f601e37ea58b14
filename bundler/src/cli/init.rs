//! `baler init`.

use std::fs::File;
use std::io::Write;
use std::path::PathBuf;

use super::{Outcome, console};
use crate::build::Options;
use crate::inspect::starter;
use crate::{Error, settings};

/// Look at a project, and write a short `baler.toml` for it
#[derive(clap::Args)]
pub(super) struct Init {
    /// The project's folder
    #[arg(value_name = "DIR", default_value = ".")]
    project: PathBuf,
}

impl Init {
    pub fn run(&self) -> Outcome {
        let path = self.project.join(settings::FILE_NAME);
        if path.symlink_metadata().is_ok() {
            return Err(format!("`{}` exists already, and was left as it is", path.display()).into());
        }
        let text = starter::settings(&Options::new(&self.project))?;
        File::create_new(&path).and_then(|mut file| file.write_all(text.as_bytes())).map_err(Error::at(&path))?;
        console::say(format_args!("Wrote `{}`", path.display()));
        console::say("  next, in that folder: `baler build -o out`, then `baler inspect out`");
        Ok(())
    }
}
