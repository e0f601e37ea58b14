//! The presets that real games use, each compared with Godot's own export of it. `.ci/godot4` runs these.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::process::{Command, Output};

use crate::path_from_env;
use crate::server::Manner;
use crate::studio::Studio;
use crate::support::{files, stderr};

/// Prints each file and setting that the game has. Compiled scripts, settings and uids are compared once they are loaded.
const LISTER: &str = r#"extends Node
func list(folder):
	var here = DirAccess.open(folder)
	here.include_hidden = true
	for file in here.get_files():
		var path = folder.path_join(file)
		if file.ends_with(".gdc"):
			print("FILE ", path, " ", load(path.trim_suffix("c")).get_script_constant_map().get("LIVES"))
		else:
			print("FILE ", path, " ", "" if file in ["project.binary", "uid_cache.bin"] else FileAccess.get_md5(path))
	for child in here.get_directories():
		list(folder.path_join(child))
func _ready():
	if "update" in OS.get_cmdline_user_args():
		print(Baler.Status.find_key((await Baler.check()).status), " ", (await Baler.download()).error)
	else:
		list("res://")
		for setting in ProjectSettings.get_property_list():
			if "/" in setting.name and not "baler" in setting.name and not setting.name.begins_with("autoload/"):
				print("SETTING ", setting.name, " ", var_to_str(ProjectSettings.get_setting_with_override(setting.name)).c_escape())
		TranslationServer.set_locale("es")
		print("STATE all ", InputMap.get_actions().size(), tr("HELLO"), load("uid://c7thbop54thnf").resource_path)
		print("STATE autoloads ", get_tree().root.get_children().filter(func(it): return it != Baler).map(func(it): return [it.name, it.get_script().resource_path]))
		print("WINTER ", Baler.has_label("winter"))
	get_tree().quit()
"#;

struct Preset {
    name: &'static str,
    keys: &'static str,
    options: &'static str,
    /// Its file's extension.
    output: &'static str,
    channel: Option<&'static str>,
}

const PLAIN: Preset = Preset { name: "Linux", keys: "", options: "", output: "", channel: Some("stable") };

impl Studio {
    fn with_presets(presets: &[Preset], has_extension: bool) -> (Self, crate::server::Server) {
        let (studio, server) = Self::new(|_| Manner::Good, has_extension);
        let template = format!("{}-template-release", path_from_env("BALER_GODOT4").display());
        let text = presets.iter().enumerate().map(|(number, Preset { name, keys, options, .. })| {
            format!(
                "[preset.{number}]\nname=\"{name}\"\nplatform=\"Linux\"\nexport_filter=\"all_resources\"\nrunnable=false\n\
                 include_filter=\"*.quest\"\nexclude_filter=\"\"\n{keys}\n[preset.{number}.options]\n\
                 custom_template/release=\"{template}\"\nbinary_format/architecture=\"x86_64\"\n{options}\n"
            )
        });
        studio.0.write("export_presets.cfg", String::from_iter(text)).write("main.gd", LISTER);
        // Only a downloadable script names this file, and it has no label.
        studio.0.write("winter/yeti.gd", "extends Node\nfunc roar():\n\tload(\"res://art/roar.tres\")\n");
        studio.0.write("art/roar.tres", "[gd_resource type=\"Gradient\" format=3]\n[resource]\n");
        let overrides = "updates/channel.demo=\"demo\"\nupdates/channel.dedicated_server=\"server\"\nupdates/site";
        studio.edit("project.godot", "updates/site", overrides);
        studio.edit("project.godot", "[autoload]", "[game]\nspeed=1\nspeed.demo=2\nold=true\n[autoload]");
        (studio, server)
    }

    fn try_export(&self, mode: &str, preset: &str, path: &str, variables: &[(&str, &str)]) -> Output {
        fs::create_dir_all(self.0.beside(path).parent().unwrap()).unwrap();
        let mut editor = self.command(path_from_env("BALER_GODOT4"));
        editor.envs(variables.iter().copied()).args([mode, preset, &format!("../{path}")]).output().unwrap()
    }

    #[track_caller]
    fn export_preset(&self, preset: &Preset, folder: &str) {
        let path = format!("{folder}/game{}", preset.output);
        let is_pack = preset.output == ".pck";
        let output =
            self.try_export(if is_pack { "--export-pack" } else { "--export-release" }, preset.name, &path, &[]);
        assert!(output.status.success(), "{}: {}", preset.name, stderr(&output));
        let folder = self.0.beside(folder);
        if is_pack {
            fs::copy(format!("{}-template-release", path_from_env("BALER_GODOT4").display()), folder.join("game"))
                .unwrap();
        } else if preset.output == ".zip" {
            assert!(Command::new("unzip").args(["-q", "game.zip"]).current_dir(&folder).status().unwrap().success());
        }
    }

    /// What Godot makes of the preset with the plug-in turned off.
    fn godots_own(&self, preset: &Preset) -> BTreeMap<String, String> {
        _ = fs::remove_dir_all(self.0.beside("own"));
        self.edit("project.godot", "enabled=Packed", "disabled=Packed");
        self.export_preset(preset, "own");
        self.edit("project.godot", "disabled=Packed", "enabled=Packed");
        let mut own = self.listing("own");
        assert!(own.keys().any(|key| key.contains("glacier")) && own.keys().any(|key| key.contains("roar")));
        own.retain(|key, _| ["glacier", "winter/", "roar"].iter().all(|download| !key.contains(download)));
        own.insert("WINTER false".to_owned(), String::new());
        own.remove("WINTER true");
        own
    }

    fn run_in(&self, folder: &str, word: &str) -> String {
        let mut game = self.command(self.0.beside(folder).join("game"));
        let output =
            game.current_dir(self.0.beside(folder)).env("HOME", self.0.beside(folder)).args(["--", word]).output();
        String::from_utf8(output.unwrap().stdout).unwrap()
    }

    fn listing(&self, folder: &str) -> BTreeMap<String, String> {
        let entry = |line: &str| {
            let mut words = line.splitn(3, ' ');
            Some((format!("{} {}", words.next()?, words.next()?), words.next().unwrap_or_default().to_owned()))
        };
        let is_balers = |key: &str| {
            key.contains("addons/baler/") || key.contains("baler_runtime") || key.contains("editor_plugins/")
        };
        self.run_in(folder, "list").lines().filter_map(entry).filter(|(key, _)| !is_balers(key)).collect()
    }

    #[track_caller]
    fn assert_is_godots_own(&self, preset: &Preset, folder: &str) {
        let (own, ours) = (self.godots_own(preset), self.listing(folder));
        let differ = BTreeSet::from_iter(own.keys().chain(ours.keys()).filter(|&key| own.get(key) != ours.get(key)));
        let differ = Vec::from_iter(differ.into_iter().map(|key| (key, own.get(key), ours.get(key))));
        assert!(differ.is_empty() && own.len() > 500, "{}: {differ:?}", preset.name);
    }
}

fn compare(presets: &[Preset], has_extension: bool) {
    let (studio, _server) = Studio::with_presets(presets, has_extension);
    let publish = |preset: &Preset| {
        studio.baler(&format!("publish project/baler_builds/{} --to site --key key", preset.name));
        assert!(studio.0.beside(&format!("site/channels/{}.release", preset.channel.unwrap())).exists());
    };
    for preset in presets {
        studio.export_preset(preset, preset.name);
        studio.assert_is_godots_own(preset, preset.name);
        preset.channel.into_iter().for_each(|_| publish(preset));
    }
    studio.edit("rules.gd", "= 3", "= 4");
    studio.edit("text/words.csv", "Hola", "Buenas");
    studio.edit("project.godot", "speed.demo=2\nold=true", "speed.demo=3\n[input]\nhonk={\"events\": []}");
    studio.edit("project.godot", "baler.gd\"\n", "baler.gd\"\nNew=\"*uid://bnew1234\"\n");
    studio
        .0
        .write("new.gd", "extends Node\nconst BESIDE = preload(\"rules.gd\")\n")
        .write("new.gd.uid", "uid://bnew1234\n");
    fs::remove_file(studio.0.path("quests/first.quest")).unwrap();
    for preset in presets.iter().filter(|preset| preset.channel.is_some()) {
        studio.export_preset(preset, &format!("{}-next", preset.name));
        publish(preset);
        assert_eq!(studio.run_in(preset.name, "update"), "AVAILABLE \n");
        studio.assert_is_godots_own(preset, preset.name);
    }
}

#[test]
#[ignore = "needs Godot 4"]
fn an_embedded_pack_and_a_demo_equal_godots_own_exports_before_and_after_an_update() {
    let embedded = Preset { name: "Embedded", options: "binary_format/embed_pck=true", ..PLAIN };
    let keys = "custom_features=\"demo\"\nexclude_filter=\"quests/second.quest\"";
    compare(&[embedded, Preset { name: "Demo", keys, channel: Some("demo"), ..PLAIN }], true);
}

#[test]
#[ignore = "needs Godot 4"]
fn a_server_and_a_zip_equal_godots_own_exports_before_and_after_an_update() {
    let keys = "dedicated_server=true\nexport_filter=\"customized\"\ncustomized_files={\"res://\": \"strip\"}";
    let server = Preset { name: "Server", keys, channel: Some("server"), ..PLAIN };
    compare(&[server, Preset { name: "Zip", output: ".zip", ..PLAIN }], true);
}

#[test]
#[ignore = "needs Godot 4"]
fn exports_that_have_no_updater_equal_godots_own_without_the_downloadable_content() {
    let web = Preset { name: "Web", keys: "platform=\"Web\"", output: ".pck", channel: None, ..PLAIN };
    compare(&[Preset { channel: None, ..PLAIN }, web], false);
}

#[test]
#[ignore = "needs Godot 4"]
fn an_export_that_fails_exits_with_1_and_leaves_no_game() {
    let (studio, _server) = Studio::with_presets(&[PLAIN, Preset { name: "Other", ..PLAIN }], true);
    let fails = |mode: &str, preset: &str, path: &str, variables: &[(&str, &str)], why: &str| {
        let output = studio.try_export(mode, preset, path, variables);
        assert!(output.status.code() == Some(1) && stderr(&output).contains(why), "{path}: {}", stderr(&output));
        assert!(!studio.0.beside(path).exists(), "{path}");
    };
    // Godot makes a zip in a temporary folder that has the game's name, and another test makes one too.
    studio.edit("project.godot", "Baler example", "Baler failure");
    studio.export_preset(&PLAIN, "game");
    let first = files(&studio.0.beside("game"));
    fails("--export-release", "Other", "game/game.other", &[], "a folder of its own");
    assert!(files(&studio.0.beside("game")) == first);

    let absent = [("BALER", "absent")];
    fails("--export-release", "Linux", "game/game", &absent, "could not be run");
    assert_eq!(Vec::from_iter(files(&studio.0.beside("game")).into_keys()), ["libbaler_godot.so"]);
    fails("--export-release", "Linux", "zip/game.zip", &absent, "could not be run");
    fails("--export-pack", "Linux", "pack/game.pck", &absent, "could not be run");

    studio.0.write("levels/ice.gd", "extends Node\nconst ICE = preload(\"res://winter/glacier.tscn\")\n");
    fails("--export-pack", "Linux", "pack/game.zip", &[], "cannot load without `winter/glacier.tscn`");
    studio.edit("rules.gd", "= 3", "= 3\nconst NEXT = \"res://menu.gd\"");
    studio.0.write("menu.gd", "extends Node\nfunc (");
    fails("--export-release", "Linux", "game/game", &[], "`res://menu.gd` cannot be loaded");
}
