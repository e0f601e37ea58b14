//! How time and memory grow, on generated projects. Each figure is from one run.

use std::fs::{self, File};
use std::io::{self, Read, Write};

use crate::tools::{Scratch, noise};
use crate::{Result, table};

const SETTINGS: &str = "[[scanners]]\ninclude = ['levels', 'props']\npattern = '^> (.+)$'\n";
const POPULAR_TEXTURES: u32 = 16;

type Shape = fn(&mut Generator<'_>, u32) -> Result;

pub fn measure(assets: u32) -> Result {
    println!("\n### Scale\n\n| Shape | Work | {} assets | {assets} assets | Growth | Peak memory |", assets / 10);
    println!("|---|---|--:|--:|--:|--:|");
    for (name, shape) in [("game", game as Shape), ("chain", chain)] {
        let [small, large] = [assets / 10, assets].map(|assets| work_on(shape, assets));
        for ((work, small, _), (_, large, memory)) in small?.into_iter().zip(large?) {
            let (growth, small, large) = (large / small, table::time(small), table::time(large));
            let memory = memory.map(|memory| format!("{memory:.0} MiB")).unwrap_or_default();
            println!("| {name} | {work} | {small} | {large} | {growth:.1}× | {memory} |");
        }
    }
    one_huge_asset()
}

/// A piece of work, with its seconds and peak memory.
type Row = (String, f64, Option<f64>);

/// A plain copy shows how the file system itself scales.
fn work_on(shape: Shape, assets: u32) -> Result<Vec<Row>> {
    let scratch = Scratch::new(1)?;
    shape(&mut Generator { scratch: &scratch, random: noise("scale") }, assets)?;
    fs::write(scratch.path("game/baler.toml"), SETTINGS)?;
    let baler = |work: &str, arguments: &str| -> Result<Row> {
        scratch.shell("sync")?;
        let (seconds, memory) = scratch.with_memory(&format!("baler {arguments}"))?;
        Ok((work.into(), seconds, Some(memory)))
    };
    // Nothing is deleted between these: ext4 is slow to create files soon after many have gone.
    let mut rows = vec![
        baler("`shared`", "build game -o shared --strategy shared")?,
        baler("`compact`", "build game -o compact --strategy compact")?,
        ("`cp -r`".into(), scratch.line("cp -r game copy")?, None),
    ];
    scratch.shell("rm -r compact copy")?;

    for asset in baler::Manifest::open(scratch.path("shared"))?.assets().step_by(100) {
        File::options().append(true).open(scratch.path("game").join(asset.path()))?.write_all(b"edited")?;
    }
    scratch.line("baler build game -o edited --strategy shared")?;
    scratch.line("baler keygen -o key")?;
    rows.extend([
        baler("first `publish`", "publish shared --to site --key key")?,
        baler("next `publish`", "publish edited --to site --key key")?,
        baler("`diff`", "diff shared edited --patch-size")?,
    ]);
    Ok(rows)
}

struct Generator<'a> {
    scratch: &'a Scratch,
    random: blake3::OutputReader,
}

impl Generator<'_> {
    fn below(&mut self, bound: u32) -> u32 {
        let mut bytes = [0; 4];
        self.random.fill(&mut bytes);
        u32::from_le_bytes(bytes) % bound
    }

    /// Files of one kind are written in order from 0.
    fn write(&mut self, kind: &str, number: u32, targets: &[String]) -> Result {
        let path = self.scratch.path("game").join(name(kind, number));
        if number.is_multiple_of(1000) {
            fs::create_dir_all(path.with_file_name(""))?;
        }
        let references: String = targets.iter().map(|target| format!("> {target}\n")).collect();
        Ok(fs::write(path, format!("{references}{kind} {number}\n{}", "x".repeat(self.below(400) as usize)))?)
    }
}

fn name(kind: &str, number: u32) -> String {
    format!("{kind}/{}/{number}", number / 1000)
}

/// A tenth are levels, each with 20 props from anywhere. A prop has 4 textures, of which one is very popular.
fn game(generator: &mut Generator<'_>, assets: u32) -> Result {
    let (levels, props) = (assets / 10, assets * 3 / 10);
    let textures = assets - levels - props;
    for level in 0..levels {
        let targets = [props; 20].map(|bound| name("props", generator.below(bound)));
        generator.write("levels", level, &targets)?;
    }
    for prop in 0..props {
        let targets =
            [POPULAR_TEXTURES, textures, textures, textures].map(|bound| name("textures", generator.below(bound)));
        generator.write("props", prop, &targets)?;
    }
    (0..textures).try_for_each(|texture| generator.write("textures", texture, &[]))
}

/// A tenth are roots, each of which enters one long chain at a random place.
fn chain(generator: &mut Generator<'_>, assets: u32) -> Result {
    let (levels, links) = (assets / 10, assets - assets / 10);
    for level in 0..levels {
        let target = name("props", generator.below(links));
        generator.write("levels", level, &[target])?;
    }
    (0..links).try_for_each(|link| generator.write("props", link, &[name("props", (link + 1).min(links - 1))]))
}

/// Half of it compresses.
fn one_huge_asset() -> Result {
    let scratch = Scratch::new(1)?;
    fs::create_dir(scratch.path("game"))?;
    let (mut file, mut random) = (io::BufWriter::new(File::create(scratch.path("game/huge"))?), noise("huge"));
    for _ in 0..5 * 512 {
        io::copy(&mut (&mut random).take(1 << 20).chain(io::repeat(0).take(1 << 20)), &mut file)?;
    }
    file.flush()?;
    println!("\n| One 5 GiB asset | Time | Peak memory |\n|---|--:|--:|");
    for line in ["baler build game -o out", "baler verify out", "baler cat out huge"] {
        let (seconds, memory) = scratch.with_memory(line)?;
        println!("| `{line}` | {} | {memory:.0} MiB |", table::time(seconds));
    }
    Ok(())
}
