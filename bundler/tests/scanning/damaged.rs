//! No file makes a build fail, however it is damaged or however far it goes past a limit.

use baler::WarningKind::Unscannable;

use crate::case::{Case, Content};

const COPIES: usize = 24;
const INSERTS: [&str; 16] = ["\"", "'", "\\", "\n", "[", "{", "(", "<", "/*", "#", "é", "勇", "\0", "../", "=", "%"];

struct Random(blake3::OutputReader);

impl Random {
    fn below(&mut self, bound: usize) -> usize {
        let mut bytes = [0; 4];
        self.0.fill(&mut bytes);
        u32::from_le_bytes(bytes) as usize % bound
    }
}

fn damage(original: &[u8], random: &mut Random) -> Vec<u8> {
    let mut bytes = original.to_vec();
    for _ in 0..=random.below(3) {
        let at = random.below(bytes.len() + 1);
        let end = bytes.len().min(at + 1 + random.below(4));
        match random.below(5) {
            0 => bytes.truncate(at),
            1 => _ = bytes.drain(at..end),
            2 => bytes[at..end].fill(0xff),
            3 => bytes[at..end].fill_with(|| random.below(256) as u8),
            _ => _ = bytes.splice(at..at, INSERTS[random.below(INSERTS.len())].bytes()),
        }
    }
    bytes
}

#[test]
fn mutated_and_truncated_files_are_all_packed() {
    let mut random = Random(blake3::Hasher::new().update(b"seed 1").finalize_xof());
    let mut damaged = Case::new().text("baler.toml", "[build]\ninclude = '**/*.{cs,go,h}'");
    let samples = crate::all_cases().flat_map(|case| case.files);
    for (number, (path, content)) in samples.filter(|(_, content)| !matches!(content, Content::Leaf(_))).enumerate() {
        let name = path.rsplit('/').next().unwrap();
        for copy in (0..COPIES).filter(|_| name != "baler.toml") {
            damaged = damaged.bytes(&format!("{number}/{copy}-{name}"), damage(content.as_bytes(), &mut random));
        }
    }
    let built = damaged.build();
    assert_eq!(built.manifest.assets().len(), damaged.files.len() - 1);
    assert!(built.warnings.iter().any(|warning| warning.kind == Unscannable));
}

#[test]
fn deep_nesting_is_refused_or_read_without_recursion() {
    const DEEP: usize = 50_000;
    let map = |depth| format!("<map>{}<image source='a.png'/>{}</map>", "<g>".repeat(depth), "</g>".repeat(depth));
    Case::new()
        .text("deep.gltf", "[".repeat(DEEP) + &"]".repeat(DEEP))
        .text("deep.tres", format!("[resource]\na = {}\"res://a.png\"{}", "[".repeat(DEEP), "]".repeat(DEEP)))
        .text("deep.tmx", map(1000))
        .text("deeper.tmx", map(DEEP))
        .warns(Unscannable, "deeper.tmx:1: its references cannot be read: invalid XML: it nests more than 1024")
        .strong("deep.tmx", &["a.png"])
        .weak("deep.tres", &["a.png"])
        .warns(Unscannable, "deep.gltf:1: its references cannot be read: invalid JSON: recursion limit")
        .check();
}

#[test]
fn xml_entities_that_multiply_are_refused() {
    let entities: String =
        (1..10).map(|n| format!("<!ENTITY e{n} '{}'>", format!("&e{};", n - 1).repeat(10))).collect();
    Case::new()
        .text("a.tmx", format!("<!DOCTYPE map [<!ENTITY e0 'tile'>{entities}]><map><image source='&e9;'/></map>"))
        .warns(Unscannable, "a.tmx:1: its references cannot be read: its XML entities are too many")
        .check();
}

#[test]
fn xml_entities_are_read_only_if_few_short_and_plain() {
    let map = |entities: String| {
        let text = format!("<!DOCTYPE map [\n{entities}<!ENTITY a 'a.png'>]><map><image source='&a;'/></map>");
        Case::new().text("a.tmx", text)
    };
    let entities = |count, value: &str| (0..count).map(|n| format!("<!ENTITY e{n} \"{value}\">")).collect::<String>();
    map(entities(63, &"'".repeat(256))).strong("a.tmx", &["a.png"]).check();
    for refused in [entities(64, "x"), entities(1, &"'".repeat(257)), entities(1, "&a;&a;"), entities(1, "<g/>")] {
        map(refused).warns(Unscannable, "a.tmx:2: its references cannot be read: its XML entities").check();
    }
}

#[test]
fn a_worlds_patterns_share_one_limit_on_their_compiled_size() {
    let world = |regexp: &str, count| {
        let patterns = vec![format!(r#"{{"regexp": "{regexp}"}}"#); count].join(",");
        Case::new().text("a.world", format!(r#"{{"patterns": [{patterns}]}}"#))
    };
    world(r"x(\\d+)-y(\\d+)", 256).weak("a.world", &["x1-y2.tmx"]).check();
    world(r"\\w{8}", 1).weak("a.world", &["dungeons.tmx"]).check();
    world(r"\\w{8}", 256).warns(Unscannable, r"the pattern `\w{8}` is too large").check();
}

#[test]
fn a_lines_number_is_right_far_into_a_file() {
    Case::new()
        .text("a.obj", "v 0.25 0.5 0.75\n".repeat(9999) + "mtllib gone.mtl\n")
        .warns(baler::WarningKind::MissingReference, "a.obj:10000: ")
        .check();
}

/// Each of these would take minutes if a scanner went over the run again for each repeat.
#[test]
fn long_runs_of_one_token_are_read() {
    let runs = [("tscn", "\""), ("gd", "$%"), ("glsl", "#include<"), ("mtl", "map_Kd -s 1 # "), ("unity", "guid")];
    let add =
        |case: Case, (extension, token): (&str, &str)| case.text(&format!("a.{extension}"), token.repeat(200_000));
    assert_eq!(runs.into_iter().fold(Case::new(), add).build().manifest.assets().len(), runs.len());
}
