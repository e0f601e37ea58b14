//! How a path is resolved, in any format.

use baler::WarningKind::{MissingReference, MisspeltReference, OutsideProject, Unscannable};

use crate::case::Case;

fn scene_with(path: &str) -> String {
    format!("[gd_scene format=3]\n[ext_resource path=\"{path}\" id=\"1\"]\n")
}

cases! {
    the_wrong_case_makes_an_edge_and_a_warning: Case::new()
        .text("main.tscn", scene_with("res://Test.tscn"))
        .strong("main.tscn", &["test.tscn"])
        .warns(MisspeltReference, "main.tscn:2: refers to `Test.tscn`, but the file is `test.tscn`");

    case_is_folded_beyond_ascii: Case::new()
        .text("a.mtl", "map_Kd ÄRGER.png")
        .strong("a.mtl", &["ärger.png"])
        .warns(MisspeltReference, "`ärger.png`");

    extensions_count_in_any_case: Case::new()
        .text("A.OBJ", "mtllib A.MTL")
        .text("A.MTL", "map_Kd A.PNG")
        .strong("A.OBJ", &["A.MTL"])
        .strong("A.MTL", &["A.PNG"]);

    dots_and_doubled_slashes_are_resolved: Case::new()
        .text("a/b/c.mtl", "map_Kd ./x/../..//hero.png")
        .strong("a/b/c.mtl", &["a/hero.png"]);

    a_missing_file_is_warned_of_once_with_its_first_line: Case::new()
        .text("m/a.mtl", "newmtl a\nmap_Kd gone.png\nmap_Ks gone.png\n")
        .warns(MissingReference, "m/a.mtl:2: refers to `m/gone.png`");

    paths_out_of_the_project_are_warned_of: Case::new()
        .text("m/a.mtl", "map_Kd ../../outside.png\nmap_Ka /etc/hosts\nmap_Ks C:\\art\\a.png\nbump file:///a.png")
        .text("a.tscn", scene_with("res://../outside.png"))
        .text("a.glsl", "#include \"../outside.png\"")
        .leaves(&["outside.png", "m/etc/hosts"])
        .warns(OutsideProject, "m/a.mtl:1: refers to `../../outside.png`")
        .warns(OutsideProject, "m/a.mtl:2: refers to `/etc/hosts`")
        .warns(OutsideProject, "m/a.mtl:3: refers to `C:\\art\\a.png`")
        .warns(OutsideProject, "m/a.mtl:4: refers to `file:///a.png`")
        .warns(OutsideProject, "a.tscn:2: refers to `res://../outside.png`")
        .warns(OutsideProject, "a.glsl:1: refers to `../outside.png`");

    an_empty_file_is_warned_of_only_where_no_tool_saves_one: Case::new()
        .bytes("a.gltf", b"")
        .text("a.tscn", "\n")
        .text("a.json", "")
        .leaves(&["a.gd", "a.glsl", "a.tsx"])
        .warns(Unscannable, "a.gltf: its references cannot be read: it is empty")
        .warns(Unscannable, "a.tscn: ");

    a_file_that_names_itself_has_no_edge: Case::new().text("a.tscn", scene_with("res://a.tscn"));

    of_misleading_extensions_and_truncated_json_only_the_json_is_warned_of: Case::new()
        .text("Menu.tsx", "export const Menu = () => <image source=\"a.png\" />;\n")
        .bytes("stone.tx", b"II*\0\x08\0\0\0\xff\xfe<template>")
        .bytes("system.fnt", b"\0\x03\x10\x20\0\0Copyright")
        .bytes("walk.anim", b"ANIM\0\0\0\x01")
        .bytes("main.obj", b"\x64\x86\x05\0\0\0mtllib ")
        .text("sky.shader", "textures/sky\n{\n  map a.png\n}\n")
        .text("arena.world", "<sdf version=\"1.6\"></sdf>")
        .text("ui.atlas", "images {\n  image: \"/a.png\"\n}\nmargin: 0\n")
        .text("settings.json", "{\n  // a comment\n  \"image\": \"a.png\",\n}")
        .text("items.json", r#"{"type": "sword", "image": "a.png", "source": "gone.png"}"#)
        .text("other.meta", r#"{"ver": "1.0", "uuid": "2d"}"#)
        .text("cut.json", "{\"layers\": [\n{\"data\": [1, 2")
        .leaves(&["a.png"])
        .warns(Unscannable, "cut.json:2: its references cannot be read: invalid JSON");
}

#[test]
fn a_name_in_nfd_is_found_by_a_reference_in_nfc_and_loads_by_both() {
    let built = Case::new().text("a.mtl", "map_Kd caf\u{e9}.png").bytes("cafe\u{301}.png", *b"pixels").build();
    Case::new().strong("a.mtl", &["caf\u{e9}.png"]).check_built(&built);
    let loader = baler_loader::Loader::open(built.output.path()).unwrap();
    for spelling in ["caf\u{e9}.png", "cafe\u{301}.png", "CAF\u{c9}.png"] {
        assert_eq!(loader.load(spelling).unwrap().bytes(), b"pixels");
    }
}

#[test]
#[cfg(target_os = "linux")]
fn between_files_that_differ_by_case_only_an_exact_spelling_decides() {
    Case::new()
        .text("a.mtl", "map_Kd Wood.png\nmap_Ks WOOD.png")
        .leaves(&["wood.png"])
        .strong("a.mtl", &["Wood.png"])
        .warns(baler::WarningKind::CaseClash, "ood.png")
        .warns(MissingReference, "a.mtl:2: refers to `WOOD.png`")
        .check();
}

#[test]
#[cfg(unix)]
fn a_link_out_of_the_project_is_not_followed() {
    let outside = Case::new().text("secret.mtl", "map_Kd wood.png").write();
    let project = Case::new().text("a.obj", "mtllib link.mtl").leaves(&["wood.png"]).write();
    std::os::unix::fs::symlink(outside.path().join("secret.mtl"), project.path().join("link.mtl")).unwrap();
    let built = crate::case::Built::of(project.path());
    assert!(built.edges().is_empty() && built.manifest.asset("link.mtl").is_none());
    assert!(built.warnings.iter().any(|warning| warning.kind == OutsideProject && warning.path == "link.mtl"));
}
