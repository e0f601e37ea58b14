//! Unity's assets and `.meta` files.

use baler::WarningKind::{DuplicateId, ExternalPackages, MissingReference, Unscannable};

use crate::case::Case;

const YAML: &str = "%YAML 1.1\n%TAG !u! tag:unity3d.com,2011:\n--- !u!114 &1\nMonoBehaviour:\n";

fn guid(number: u8) -> String {
    format!("{number:02x}").repeat(16)
}

fn link(number: u8) -> String {
    format!("{{fileID: 2100000, guid: {}, type: 2}}", guid(number))
}

fn meta(number: u8) -> String {
    format!("fileFormatVersion: 2\nguid: {}\nDefaultImporter:\n", guid(number))
}

/// Gives the files GUIDs from 1 on.
fn with_metas(paths: &[&str]) -> Case {
    paths.iter().zip(1..).fold(Case::new(), |case, (path, number)| case.text(&format!("{path}.meta"), meta(number)))
}

/// A binary asset with one type, one object, and one external file: the one with GUID 1.
fn binary_asset(version: u32) -> Vec<u8> {
    let (is_wide, number) = (version >= 22, u32::to_le_bytes);
    let mut bytes = vec![0; if is_wide { 48 } else { 20 }];
    bytes[8..12].copy_from_slice(&version.to_be_bytes());
    let class = match version {
        ..16 => number(u32::MAX).to_vec(),
        16 => [&number(114)[..], &[0]].concat(),
        _ => [&number(114)[..], &[0; 3]].concat(),
    };
    bytes.extend([&b"2020.3.1f1\0"[..], &number(5), &[1], &number(1), &class, &[0; 32]].concat());
    let tree = [&number(1)[..], &number(2), &vec![0; if version >= 19 { 32 } else { 24 }], b"a\0"].concat();
    if version >= 23 {
        bytes.extend([&[7; 16][..], &number(tree.len() as u32 + 8), &[9; 8]].concat());
    }
    bytes.extend(tree);
    bytes.extend(if version >= 21 { &[0; 4][..] } else { &[] });
    bytes.extend(number(2));
    for _ in 0..2 {
        let object = [(22, 24), (17, 20), (16, 23), (0, 25)].into_iter().find(|&(from, _)| version >= from).unwrap().1;
        bytes.resize(bytes.len().next_multiple_of(4) + object, 0);
    }
    bytes.extend([&number(0)[..], &number(1), b"\0", &[0x10; 16], &number(3), b"\0"].concat());
    let (size, at) = (bytes.len() as u32, if is_wide { 28 } else { 4 });
    bytes[at..at + 4].copy_from_slice(&size.to_be_bytes());
    bytes
}

cases! {
    guids_are_found_also_when_wrapped: with_metas(&["hero.png", "b.cs", "c.mat"])
        .text("a.prefab", format!(
            "{YAML}  m_Sprite: {}\n  m_Script: {{fileID: 11500000, guid: {},\n    type: 3}}\n\
               - target: {{fileID: 1,\n      guid:\n      {}, type: 3}}\n",
            link(1), guid(2), guid(3),
        ))
        .strong("a.prefab", &["hero.png", "b.cs", "c.mat"]);

    a_metas_references_are_its_owners: with_metas(&["skin.mat"])
        .text("hero.fbx.meta", format!("{}  externalObjects:\n  - second: {}\n", meta(9), link(1)))
        .leaves(&["hero.fbx"])
        .strong("hero.fbx", &["skin.mat"]);

    addressables_and_scenes_are_weak: with_metas(&["hero.prefab", "listed.unity", "field.unity", "grouped.png"])
        .text("a.asset", format!(
            "{YAML}  boss:\n    m_AssetGUID: {}\n  m_Scenes:\n  - enabled: 1\n    guid: {}\n  scene: {}\n\
               m_Entries:\n  - m_GUID: {}\n",
            guid(1), guid(2), link(3), guid(4),
        ))
        .weak("a.asset", &["hero.prefab", "listed.unity", "field.unity", "grouped.png"]);

    built_in_guids_and_a_games_own_ids_are_not_missing: Case::new().text("a.mat", format!(
        "{YAML}  a: {{fileID: 46, guid: 0000000000000000f000000000000000, type: 0}}\n\
           b: {{fileID: 10, guid: 0000000000000000e000000000000000, type: 0}}\n\
           m_AssetGUID: {}\n  m_SceneGUID: {}\n  guid: {}\n  save_guid: {}\n",
        guid(0), guid(7), guid(8), guid(9),
    ));

    unknown_guids_are_summed_up_in_one_warning: Case::new()
        .text("a.prefab", format!("{YAML}  a: {}\n  b: {}\n", link(7), link(8)))
        .text("b.prefab", format!("{YAML}  a: {}\n  b: {}\n", link(8), link(9)))
        .warns(ExternalPackages, &format!(
            "a.prefab:5: no asset in the project has the GUID `{}` (in all, 3 unknown GUIDs in 2 files)",
            guid(7),
        ));

    the_first_owner_wins_a_shared_guid: Case::new()
        .text("a.meta", meta(1))
        .text("a copy.meta", meta(1))
        .text("b.mat", format!("{YAML}  a: {}", link(1)))
        .leaves(&["a copy"])
        .strong("b.mat", &["a"])
        .warns(DuplicateId, "a copy: has the same GUID as `a`");

    graphs_and_style_sheets_hold_guids_in_strings: with_metas(&["hero.png", "noise.hlsl"])
        .text("a.shadergraph", format!(
            r#"{{"m_SerializedTexture": "{{\"texture\":{{\"fileID\":28,\"guid\":\"{}\",\"type\":3}}}}"}}
            {{"m_ObjectId": "{}", "m_FunctionSource": "{}"}}"#,
            guid(1), guid(9), guid(2),
        ))
        .text("a.uss", format!("a {{ image: url('project://database/a.png?fileID=28&guid={}&type=3'); }}", guid(1)))
        .strong("a.shadergraph", &["hero.png", "noise.hlsl"])
        .strong("a.uss", &["hero.png"]);

    ui_files_name_others_by_path_or_by_guid: with_metas(&["g/Assets/moved.png"])
        .text("g/Assets/ui/a.uxml", format!(
            r#"<ui:UXML xmlns:ui="UnityEngine.UIElements">
            <ui:Template name="Row" src="row.uxml"/><Style src="project://database/Assets/my%20look.uss"/>
            <!-- <Style src="no.uss"/> --><Style src="/Packages/com.unity.dt.app-ui/App.uss"/>
            <ui:Label text="url(no.uss)" style="background-image: url(&quot;/Assets/hero.png#face&quot;);"/>
            <ui:Button icon-image="project://database/Assets/old.png?fileID=28&amp;guid={}&amp;type=3#old"/>
            </ui:UXML>"#,
            guid(1),
        ))
        .text("g/Assets/my look.uss", "@import url(\"unity-theme://default\");\n/* /* url(ui/no.uss) */\n\
            a { image: url( hero.png ); font: url('project:///Assets/font (2).ttf'); cursor: resource(\"no\") }")
        .leaves(&["g/Assets/ui/no.uss"])
        .strong("g/Assets/ui/a.uxml", &["g/Assets/ui/row.uxml", "g/Assets/my look.uss", "g/Assets/hero.png"])
        .strong("g/Assets/ui/a.uxml", &["g/Assets/moved.png"])
        .strong("g/Assets/my look.uss", &["g/Assets/hero.png", "g/Assets/font (2).ttf"]);

    a_shader_needs_its_fallback_and_the_passes_that_it_uses: Case::new()
        .text("a.shader", "Shader \"Us/A\" { SubShader { UsePass \"Us/Toon/OUTLINE\" }\n\
            // Fallback \"Us/Old\"\nFallBack \"Us/Plain\" }")
        .text("b.shader", "Shader \"Us/Toon\" { Fallback \"Diffuse\" }")
        .text("c.shader", "Shader \"Us/Plain\" { Fallback Off }")
        .text("d.shader", "Shader \"Us/Old\" { }")
        .strong("a.shader", &["b.shader", "c.shader"]);

    only_atlases_and_addressables_reach_into_a_folder: with_metas(&["art", "art/ui", "art/hero.png"])
        .text("a.spriteatlas", format!("{YAML}  packables:\n  - {}\n", link(1)))
        .text("group.asset", format!("{YAML}  m_SerializeEntries:\n  - m_GUID: {}\n", guid(1)))
        .text("tool.asset", format!("{YAML}  outputFolder: {}\n", link(1)))
        .leaves(&["art2/other.png"])
        .strong("a.spriteatlas", &["art.meta", "art/hero.png", "art/ui/b.PSD"])
        .weak("group.asset", &["art.meta", "art/hero.png", "art/ui/b.PSD", "art/ui/c.prefab"])
        .strong("tool.asset", &["art.meta"]);

    a_meta_without_its_file_does_not_hide_the_loss: with_metas(&["gone.png", "a/hero.png"])
        .text("b/hero.png.meta", meta(2))
        .text("a.mat", format!("{YAML}  a: {}\n  b: {}\n", link(1), link(2)))
        .strong("a.mat", &["gone.png.meta", "b/hero.png"])
        .warns(MissingReference, "a.mat:5: refers to `gone.png`, which is not in the project");

    assemblies_are_named_or_have_guids: with_metas(&["core.asmdef"])
        .text("core.asmdef", r#"{"name": "Game.Core"}"#)
        .text("ui.asmdef", r#"{"name": "Game.UI", "references": ["Game.Core", "Unity.TextMeshPro"]}"#)
        .text("more.asmref", format!(r#"{{"reference": "GUID:{}"}}"#, guid(1)))
        .strong("ui.asmdef", &["core.asmdef"])
        .strong("more.asmref", &["core.asmdef"]);

    binary_assets_are_read_from_unity_5_on: [15, 16, 17, 19, 21, 22, 23, 26].iter().fold(with_metas(&["a.png"]), |case, &version| {
        let path = format!("{version}.asset");
        case.bytes(&path, binary_asset(version)).strong(&path, &["a.png"])
    });

    unreadable_scenes_and_metas_are_warned_of: Case::new()
        .bytes("old.unity", binary_asset(14))
        .bytes("odd.unity", b"\0\0\x01\x02\x03")
        .text("a.png.meta", "fileFormatVersion: 2\nguid: 12")
        .leaves(&["a.png"])
        .warns(Unscannable, "old.unity: its references cannot be read: it is in version 14")
        .warns(Unscannable, "odd.unity: ")
        .warns(Unscannable, "a.png.meta: its references cannot be read: it has no `guid`");
}

#[test]
fn a_meta_belongs_to_its_file_and_a_folders_is_an_asset() {
    let built = with_metas(&["art", "art/a.png"]).leaves(&["art/a.png", "art/a.png copy"]).build();
    assert_eq!(built.owner("art/a.png.meta"), Some("art/a.png"));
    assert_eq!(built.owner("art.meta"), None);
}
