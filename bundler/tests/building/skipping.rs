//! `unreferenced = "skip"` drops nothing that a game needs, and nothing in silence.

use baler::WarningKind;

use crate::support::{Project, paths};

fn skipping(root: &str, more: &str) -> Project {
    let project = Project::new();
    project.settings(&format!("[build]\nunreferenced = 'skip'\n[[roots]]\ninclude = '{root}'\n{more}"));
    project
}

#[test]
fn what_is_dropped_is_counted_and_listed() {
    let project = skipping("a.txt", "");
    project.write("a.txt", "a").write("b.png", "b").write("c.png", "c");
    assert!(project.succeeds("build project -o out").contains("left out 2 unreferenced files"));
    let listing = String::from_utf8(project.run("inspect out --list left-out").stdout).unwrap();
    assert!(listing.contains("b.png") && listing.contains("c.png") && !listing.contains("a.txt"), "{listing}");
}

#[test]
fn what_an_engine_loads_by_itself_is_a_root() {
    let project = skipping("Assets/a.unity", "");
    let guid = |number: usize| format!("{:032x}", 0xabc0 + number);
    let refers_to = |number| format!("%YAML 1.1\n  m: {{fileID: 1, guid: {}, type: 3}}\n", guid(number));
    let files = [
        ("Assets/sprite.png", "png".to_owned()),
        ("Assets/a.unity", refers_to(0)),
        ("Assets/used.spriteatlas", refers_to(0)),
        ("Assets/UI/Resources/icon.png", "icon".to_owned()),
        ("Assets/StreamingAssets/film.bin", "film".to_owned()),
        ("Assets/other.png", "other".to_owned()),
        ("Assets/unused.spriteatlas", refers_to(5)),
    ];
    for (number, (name, text)) in files.iter().enumerate() {
        project.write(name, text).write(&format!("{name}.meta"), format!("guid: {}\n", guid(number)));
    }
    project.write("native.gdextension", "[libraries]\nlinux = \"res://native.so\"\n").write("native.so", "so");
    let report = project.write("project.godot", "").build();
    let dropped: Vec<&str> = report.left_out.iter().map(|it| &*it.path).collect();
    assert_eq!(dropped, ["Assets/other.png", "Assets/unused.spriteatlas", "project.godot"]);
}

#[test]
fn a_shipped_file_that_cannot_be_scanned_fails_the_build() {
    let project = skipping("a.gltf", "");
    project.write("a.gltf", "{\"images\": [").write("dropped.gltf", "{").write("t.png", "t");
    project.refuses("build project -o out", "a.gltf:1: its references cannot be read");
    let listed =
        "[build]\nunreferenced = 'skip'\n[[roots]]\ninclude = 'a.gltf'\n[[references]]\nfrom = 'a.gltf'\nto = 't.png'";
    assert_eq!(paths(&project.settings(listed).build()), ["a.gltf", "t.png"]);
}

#[test]
fn json_with_comments_and_trailing_commas_keeps_its_references() {
    let project = skipping("a.gltf", "");
    let json = "// By hand\n{\"asset\": {\"version\": \"2.0\",}, /* {\"uri\": \"no.png\"} */ \"images\": [{\"uri\": \"t.png\"},],}";
    let report = project.write("a.gltf", json).write("t.png", "t").write("no.png", "no").build();
    assert_eq!((paths(&report), report.warnings.len()), (vec!["a.gltf", "t.png"], 0));
}

#[test]
fn a_root_or_a_scanner_that_matches_nothing_is_reported() {
    let more = "[[roots]]\ninclude = 'levls/*'\n[[scanners]]\ninclude = '*.lau'\npattern = '(.+)'\n\
                [[scanners]]\ninclude = '*.txt'\npattern = 'lode (.+)'";
    let report = skipping("a.txt", more).write("a.txt", "load b.png").build();
    for culprit in ["levls/*", "*.lau", "lode (.+)"] {
        let names_it = |it: &baler::Warning| it.kind == WarningKind::UnusedPattern && it.message.contains(culprit);
        assert!(report.warnings.iter().any(names_it), "{culprit}: {:?}", report.warnings);
    }
}
