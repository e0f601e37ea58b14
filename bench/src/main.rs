//! Runs Baler and its peers in turn, and prints medians and ratios as Markdown. It installs nothing.

mod building;
mod physfs;
mod reading;
mod scale;
mod table;
mod tools;

use std::path::PathBuf;
use std::process::ExitCode;

use clap::Parser;

type Result<T = ()> = std::result::Result<T, Box<dyn std::error::Error>>;

/// Measures Baler beside mksquashfs, tar, zstd, zip, unzip, find, cat, b3sum, PhysFS and the zip crate
#[derive(Parser)]
struct Arguments {
    /// Folders of assets. Each is copied first, and left as it is
    #[arg(required_unless_present = "scale")]
    folders: Vec<PathBuf>,
    /// How many times each is timed, after one run to warm the cache
    #[arg(long, default_value_t = 5, value_parser = clap::value_parser!(u16).range(1..))]
    runs: u16,
    /// Leave out the `release` profile, which takes minutes
    #[arg(long)]
    quick: bool,
    /// Measure only the reading of all assets
    #[arg(long)]
    read_all: bool,
    /// Also build and publish generated projects of a tenth of this many assets and of this many, and build one 5 GiB asset
    #[arg(long, value_name = "ASSETS", value_parser = clap::value_parser!(u32).range(10_000..))]
    scale: Option<u32>,
}

fn main() -> ExitCode {
    if let Some(code) = tools::act_as_baler() {
        return code;
    }
    match run(&Arguments::parse()) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error}");
            ExitCode::FAILURE
        }
    }
}

fn run(arguments: &Arguments) -> Result {
    let mut clean_build_ratios = Vec::new();
    for folder in &arguments.folders {
        tools::require(&["mksquashfs", "tar", "zstd", "zip", "unzip", "find", "b3sum", "cc"])?;
        let scratch = tools::Scratch::new(arguments.runs.into())?;
        physfs::compile(&scratch)?;
        scratch.run(tools::command("cp -R").arg(folder.canonicalize()?).arg("game"))?;
        scratch.shell("find game -type l -delete")?;
        table::start(&folder.display().to_string());
        if arguments.read_all {
            scratch.line(building::BUILD)?;
            building::zip(&scratch)?;
            reading::measure(&scratch, false)?;
            continue;
        }
        clean_build_ratios.push(building::clean(&scratch)?);
        building::sizes(&scratch, !arguments.quick)?;
        reading::measure(&scratch, true)?;
        building::rebuilds(&scratch)?;
    }
    if clean_build_ratios.len() > 1 {
        let mean = clean_build_ratios.iter().product::<f64>().powf(1.0 / clean_build_ratios.len() as f64);
        println!("\nClean builds, geometric mean of the ratios to the faster peer: {mean:.2}");
    }
    arguments.scale.map_or(Ok(()), scale::measure)
}
