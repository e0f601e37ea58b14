//! The guide's example, exported by Godot 4 as a release executable, played and updated. `.ci/godot4` runs these.

use std::fs;
use std::process::{Command, Stdio};
use std::sync::mpsc::channel;

use crate::server::{Manner, Server};
use crate::support::{Project, files, flip_all, noise, stderr};
use crate::{baler, copy_into, path_from_env};

const FIRST: &str =
    "Hola! Meadow, 3 lives, Find the key, Open the door\nsky: res://art/sky.tres, wave: 1, texture: (64.0, 16.0)\n";

struct Studio(Project);

impl Studio {
    /// Exports the example into `game`, and publishes it.
    fn ship(script: impl FnMut(&str) -> Manner + Send + 'static, has_extension: bool) -> (Self, Server) {
        let project = Project::new();
        copy_into(&project, ".", concat!(env!("CARGO_MANIFEST_DIR"), "/../docs/engines/godot4-example").as_ref());
        let (server, studio) = (Server::new(project.beside("site"), script), Self(project));
        studio.baler("keygen -o key");
        let libraries = if has_extension { path_from_env("BALER_GODOT_LIBRARIES") } else { studio.0.beside("none") };
        studio.baler(&format!("addon project --libraries {}", libraries.display()));
        studio.edit("project.godot", "http://localhost:8000", &server.url);
        studio.edit(
            "project.godot",
            "PASTE game.key.pub HERE",
            fs::read_to_string(studio.0.beside("key.pub")).unwrap().trim(),
        );
        let template =
            format!("custom_template/release=\"{}-template-release\"\n", path_from_env("BALER_GODOT4").display());
        studio.edit("export_presets.cfg", "binary_format/", &(template + "binary_format/"));
        studio.release("game");
        (studio, server)
    }

    #[track_caller]
    fn baler(&self, arguments: &str) {
        let output = baler(&self.0, arguments);
        assert!(output.status.success(), "{}", stderr(&output));
    }

    #[track_caller]
    fn edit(&self, name: &str, from: &str, to: &str) {
        let text = fs::read_to_string(self.0.path(name)).unwrap();
        assert!(text.contains(from), "{name} lacks {from}");
        self.0.write(name, text.replace(from, to));
    }

    fn command(&self, program: std::path::PathBuf) -> Command {
        let mut command = Command::new("timeout");
        command.arg("120").arg(program).args(["--headless", "--no-header"]).current_dir(self.0.folder());
        command.env("HOME", self.0.beside("home")).env_remove("XDG_DATA_HOME").env_remove("http_proxy");
        command
    }

    #[track_caller]
    fn release(&self, folder: &str) {
        self.export(folder);
        self.publish("");
    }

    #[track_caller]
    fn export(&self, folder: &str) {
        fs::create_dir_all(self.0.beside(folder)).unwrap();
        let mut editor = self.command(path_from_env("BALER_GODOT4"));
        let output = editor.args(["--export-release", "Linux", &format!("../{folder}/game")]).output().unwrap();
        assert!(self.0.beside(folder).join("baler_packs").exists(), "{output:?}");
    }

    #[track_caller]
    fn publish(&self, flags: &str) {
        self.baler(format!("publish project/baler_builds/Linux --to site --key key {flags}").trim());
    }

    fn game(&self, word: &str) -> Command {
        let mut command = self.command(self.0.beside("game/game"));
        command.current_dir(self.0.beside("game")).args(["--", word]);
        command
    }

    /// What the game prints, on both streams.
    fn play(&self, word: &str) -> String {
        let output = self.game(word).output().unwrap();
        String::from_utf8_lossy(&output.stdout).into_owned() + &stderr(&output)
    }

    #[track_caller]
    fn update(&self, word: &str, outcome: &str) -> String {
        let said = self.play(word);
        assert!(said.contains(outcome) && !said.contains("ERROR"), "{said}");
        said
    }

    fn install(&self) -> std::path::PathBuf {
        self.0.beside("home/.local/share/godot/app_userdata/Baler example/baler/bundles")
    }
}

#[test]
#[ignore = "needs Godot 4"]
fn a_game_takes_dlc_and_an_update_and_survives_being_killed_in_it() {
    let ((asked, is_asked), (stall, stalls)) = (channel(), channel::<()>());
    let script = move |file: &str| match file.starts_with("bundles/") && stalls.try_recv().is_ok() {
        true => asked.send(()).map_or(Manner::Silent, |()| Manner::Silent),
        false => Manner::Good,
    };
    let (studio, _server) = Studio::ship(script, true);
    assert_eq!(studio.play("look"), FIRST);
    studio.update("update", "restart: false");
    assert!(files(&studio.install()).is_empty(), "what shipped was copied");
    studio.update("winter", "INSTALLED restart: false \nwinter: Glacier\n");
    assert_eq!(files(&studio.install()).len(), 1);

    studio.edit("rules.gd", "= 3", "= 5");
    studio.edit("levels/meadow.tscn", "\"Meadow\"", "\"Pasture\"");
    studio.edit("levels/meadow.tscn", "art/sky", "levels/sky");
    studio.edit("text/words.csv", "Hola", "Buenas");
    fs::rename(studio.0.path("art/sky.tres"), studio.0.path("levels/sky.tres")).unwrap();
    fs::remove_file(studio.0.path("quests/first.quest")).unwrap();
    studio
        .0
        .write("greeter.gd", "extends Node\nfunc _init():\n\tprint(\"a new autoload\")\n")
        .write("art/big.quest", noise(1, 900_000));
    studio.edit("project.godot", "[autoload]\n", "[autoload]\nGreeter=\"*res://greeter.gd\"\n");
    studio.release("second");

    // With no patch it fetches bundles, one of which never comes.
    fs::remove_dir_all(studio.0.beside("site/patches")).unwrap();
    stall.send(()).unwrap();
    let mut game = Command::new(studio.0.beside("game/game"));
    game.args(["--headless", "--", "update"]).env("HOME", studio.0.beside("home")).env_remove("XDG_DATA_HOME");
    let mut game = game.stdout(Stdio::null()).spawn().unwrap();
    is_asked.recv().unwrap();
    game.kill().and_then(|()| game.wait()).unwrap();
    assert_eq!(studio.play("look"), format!("{FIRST}winter: Glacier\n"));

    studio.update("update", "INSTALLED restart: true");
    fs::remove_dir_all(studio.0.beside("site")).unwrap();
    let second = "a new autoload\nBuenas! Pasture, 5 lives, Open the door\nsky: res://levels/sky.tres, wave: 1, texture: (64.0, 16.0)\n";
    assert_eq!(studio.play("look"), format!("{second}winter: Glacier\n"));
    studio.update("update", "FAILED restart: false NotFound");
}

#[test]
#[ignore = "needs Godot 4"]
fn a_release_that_is_damaged_or_fails_to_start_gives_way_to_the_last_good_one() {
    let (studio, _server) = Studio::ship(|_| Manner::Good, true);
    studio.edit("rules.gd", "= 3", "= 4");
    studio.release("second");
    studio.update("update", "INSTALLED restart: true");
    flip_all(&studio.install());
    let said = studio.play("look");
    assert!(said.starts_with(FIRST) && said.contains("is not used"), "{said}");
    studio.update("update", "INSTALLED restart: true");
    let good = FIRST.replace("3 lives", "4 lives");
    assert_eq!(studio.play("look"), good);

    let crash = "\nfunc _init():\n\tOS.kill(OS.get_process_id())\n";
    for (fault, starts) in [("\nvar broken: Nonsense\n", 1), (crash, 2)] {
        studio.0.write("rules.gd", format!("extends Node\nconst LIVES: int = 9\n{fault}"));
        studio.release("broken");
        studio.update("update", "INSTALLED restart: true");
        (0..starts).for_each(|_| assert_ne!(studio.play("look"), good));
        assert_eq!(studio.play("look"), good);
    }
    studio.0.write("rules.gd", "extends Node\nconst LIVES: int = 7\n");
    studio.release("mended");
    studio.update("update", "INSTALLED restart: true");
    assert_eq!(studio.play("look"), FIRST.replace("3 lives", "7 lives"));
}

#[test]
#[ignore = "needs Godot 4"]
fn a_download_can_be_limited_paused_cancelled_and_resumed() {
    const SCRIPT: &str = r#"extends Node
var ended := []
func download():
	ended.append(Baler.Status.find_key((await Baler.download()).status))
func report():
	await get_tree().create_timer(0.5).timeout
	print(Baler.is_paused(), " ", ended)
func _ready():
	await Baler.check(["winter"])
	Baler.set_rate_limit(1)
	download()
	await report()
	Baler.pause()
	Baler.set_rate_limit(0)
	await report()
	Baler.cancel()
	while ended.is_empty():
		await get_tree().process_frame
	Baler.resume()
	await Baler.check(["winter"])
	Baler.set_rate_limit(1)
	Baler.pause()
	download()
	Baler.set_rate_limit(0)
	await report()
	Baler.resume()
	while ended.size() < 2:
		await get_tree().process_frame
	await report()
	get_tree().quit()
"#;
    let (studio, _server) = Studio::ship(|_| Manner::Good, true);
    studio.0.write("main.gd", SCRIPT);
    studio.release("game");
    assert_eq!(studio.play(""), "false []\ntrue []\ntrue [\"CANCELLED\"]\nfalse [\"CANCELLED\", \"INSTALLED\"]\n");
}

#[test]
#[ignore = "needs Godot 4"]
fn a_game_learns_why_a_release_was_abandoned_and_can_confirm_abandon_or_retry_one() {
    const SCRIPT: &str = r#"extends Node
func _ready():
	var words = OS.get_cmdline_user_args()
	var abandoned = Baler.abandoned_release()
	print(Rules.LIVES, " ", abandoned.abandoned_because if abandoned else "-")
	if "confirm" in words:
		Baler.confirm_after = 0
	if "abandon" in words:
		print(Baler.abandon_release("no menu"))
	if "retry" in words:
		Baler.retry_release()
	for frame in 3:
		await get_tree().process_frame
	if "crash" in words:
		OS.kill(OS.get_process_id())
	if "update" in words:
		var result = await Baler.check()
		print(Baler.Status.find_key(result.status), " ", result.info.abandoned_because)
		await Baler.download()
	get_tree().quit()
"#;
    let (studio, _server) = Studio::ship(|_| Manner::Good, true);
    studio.0.write("main.gd", SCRIPT);
    // A game that is killed loses what it has not flushed.
    studio.edit("project.godot", "run/main_scene", "run/flush_stdout_on_print=true\nrun/main_scene");
    studio.release("game");
    studio.edit("rules.gd", "= 3", "= 4");
    studio.release("second");
    let failed = "it failed to start 2 times in a row";
    for (words, expected) in [
        ("abandon update", "3 -\nfalse\nAVAILABLE \n".to_owned()),
        ("crash", "4 -\n".into()),
        ("crash", "4 -\n".into()),
        ("update retry", format!("3 {failed}\nUP_TO_DATE \n")),
        ("abandon", "4 -\ntrue\n".into()),
        ("update", "3 no menu\nUP_TO_DATE no menu\n".into()),
        ("retry", "3 no menu\n".into()),
        ("confirm crash", "4 -\n".into()),
        ("confirm crash", "4 -\n".into()),
        ("", "4 -\n".into()),
    ] {
        let output = studio.game("").args(words.split(' ')).output().unwrap();
        assert_eq!(String::from_utf8_lossy(&output.stdout), expected, "{words}: {}", stderr(&output));
    }
}

/// Prints the running release, and what a check and a download give.
const REPORTER: &str = r#"extends Node
func say(what, info):
	print("%s %d %s %s %s/%s" % [what, info.number, info.name, info.notes.c_escape(), info.game, info.target])
func _ready():
	say("%d lives" % Rules.LIVES, Baler.running_release())
	var result = await Baler.check()
	say(Baler.Status.find_key(result.status) + result.error_kind, result.info)
	if result.status == Baler.Status.AVAILABLE:
		result = await Baler.download()
		say(Baler.Status.find_key(result.status), result.info)
		say("still", Baler.running_release())
	get_tree().quit()
"#;

#[test]
#[ignore = "needs Godot 4"]
fn a_game_knows_its_releases_and_an_older_channel_does_not_take_it_back() {
    let (studio, _server) = Studio::ship(|_| Manner::Good, true);
    studio.0.write("main.gd", REPORTER).write("../notes", "Élan\nand more");
    studio.edit("baler.toml", "[godot]", "[game]\nname = \"meadow\"\n\n[godot]");
    studio.export("game");
    assert_eq!(studio.play(""), "3 lives 0   meadow/linux\nUP_TO_DATE 1   /linux\n");

    studio.edit("rules.gd", "= 3", "= 4");
    studio.export("second");
    studio.publish("--name 1.1 --notes notes");
    let (shipped, good) = ("0   meadow/linux", "2 1.1 Élan\\nand more meadow/linux");
    assert_eq!(studio.play(""), format!("3 lives {shipped}\nAVAILABLE {good}\nINSTALLED {good}\nstill {shipped}\n"));
    assert_eq!(studio.play(""), format!("4 lives {good}\nUP_TO_DATE {good}\n"));

    studio.edit("rules.gd", "= 4", "= 5\nvar broken: Nonsense");
    studio.export("broken");
    studio.publish("--name 1.2");
    studio.play("");
    let mut game = studio.command(studio.0.beside("game/game"));
    game.args(["--quit-after", "5"]).output().unwrap();
    assert!(studio.play("").starts_with(&format!("4 lives {good}\n")));

    // The store replaces the game.
    studio.edit("rules.gd", "= 5\nvar broken: Nonsense", "= 6");
    studio.export("game");
    for _ in 0..2 {
        assert_eq!(studio.play(""), format!("6 lives {shipped}\nUP_TO_DATE 3 1.2  meadow/linux\n"));
    }
}

#[test]
#[ignore = "needs Godot 4"]
fn a_preset_has_its_own_target_and_channel_and_refuses_other_releases() {
    let (studio, _server) = Studio::ship(|_| Manner::Good, true);
    studio.0.write("main.gd", REPORTER);
    studio.edit("export_presets.cfg", "platform=", "custom_features=\"demo\"\nplatform=");
    studio.edit("project.godot", "updates/site", "updates/target.demo=\"Demo\"\nupdates/site");
    studio.export("game");
    assert_eq!(studio.play(""), "3 lives 0   /demo\nFAILEDUntrusted 0   /\n");

    studio.edit("baler.toml", "[godot]", "[game]\nname = \"meadow\"\n\n[godot]");
    studio.edit("project.godot", "updates/site", "updates/channel.demo=\"trial\"\nupdates/site");
    studio.export("game");
    studio.publish("--channel trial");
    assert!(studio.play("").contains("INSTALLED 1   meadow/demo\n"));

    studio.edit("project.godot", "updates/site", "updates/game=\"chess\"\nupdates/site");
    studio.export("game");
    assert!(studio.play("").contains("FAILEDUntrusted"));
}

#[test]
#[ignore = "needs Godot 4"]
fn without_the_extension_the_addon_still_mounts_the_packs() {
    let (studio, _server) = Studio::ship(|_| Manner::Good, false);
    assert_eq!(studio.play("update"), format!("{FIRST}UNSUPPORTED restart: false \n"));
}

#[test]
#[ignore = "needs Godot 4"]
fn a_trace_has_the_paths_that_a_script_puts_together() {
    let (studio, _server) = Studio::ship(|_| Manner::Good, true);
    let script = "extends Node\nfunc _ready():\n\tBaler.mark(\"cave\")\n\tload(\"res://ca%s.tscn\" % \"ve\")\n\tBaler.mark(\"out\")\n";
    studio.0.write("walker.gd", script).write("cave.tscn", "[gd_scene format=3]\n[node name=\"Cave\" type=\"Node\"]\n");
    studio.edit("project.godot", "baler.gd\"\n", "baler.gd\"\nWalker=\"*res://walker.gd\"\n");
    studio.release("game");
    let output = studio.game("look").env("BALER_TRACE", studio.0.beside("run.trace")).output().unwrap();
    assert_eq!(String::from_utf8_lossy(&output.stdout) + &*stderr(&output), FIRST);
    let trace = fs::read_to_string(studio.0.beside("run.trace")).unwrap();
    assert!(trace.contains(r#"{"free":"cave.tscn"}"#));
    assert!(trace.contains(r#"{"load":["main.gd","#), "what the first scene needs is missing: {trace}");

    studio.baler("build project -o out --trace run.trace");
    let manifest = baler::Manifest::open(studio.0.out()).unwrap();
    assert_eq!(Vec::from_iter(manifest.labelled("cave").map(|asset| asset.path())), ["cave.tscn"]);
}

#[test]
#[ignore = "needs Godot 4"]
fn an_embedded_pack_still_leaves_dlc_out_and_a_failed_export_leaves_no_game() {
    let (studio, _server) = Studio::ship(|_| Manner::Good, true);
    studio.edit("export_presets.cfg", "binary_format/", "binary_format/embed_pck=true\nbinary_format/");
    fs::remove_dir_all(studio.0.beside("game")).unwrap();
    studio.release("game");
    assert_eq!(studio.play("look"), FIRST);

    let mut editor = studio.command(path_from_env("BALER_GODOT4"));
    let output = editor.env("BALER", "absent").args(["--export-release", "Linux", "../game/game"]).output().unwrap();
    assert_eq!(output.status.code(), Some(1), "{output:?}");
    assert_eq!(Vec::from_iter(files(&studio.0.beside("game")).into_keys()), ["libbaler_godot.so"]);
}

#[test]
#[ignore = "needs Godot 4"]
fn an_update_has_the_settings_of_a_fresh_export_and_a_restart_keeps_the_command_line() {
    const SCRIPT: &str = r#"extends Node
func _ready():
	var setting = ProjectSettings.get_setting
	print(InputMap.has_action("honk"), " ", setting.call("game/speed"), " ", setting.call("game/volume"), " ", OS.get_cmdline_user_args())
	if (await Baler.check()).size > 0 and (await Baler.download()).needs_restart:
		Baler.restart()
	else:
		get_tree().quit()
"#;
    let (studio, _server) = Studio::ship(|_| Manner::Good, true);
    studio.0.write("main.gd", SCRIPT);
    studio.edit("project.godot", "[autoload]", "[game]\nspeed=1\nvolume=1\n[autoload]");
    studio.release("game");
    studio.edit("project.godot", "speed=1\nvolume=1", "speed=2\nvolume=2\n[input]\nhonk={\"events\": []}");
    studio.release("fresh");
    for game in ["game", "fresh"] {
        studio.0.write(&format!("../{game}/override.cfg"), "[game]\r\nvolume = 9\r\n");
    }
    let updated = "true 2 9 [\"--port=7\"]\n";
    assert_eq!(studio.play("--port=7"), format!("false 1 9 [\"--port=7\"]\n{updated}"));
    let fresh = studio.command(studio.0.beside("fresh/game")).args(["--", "--port=7"]).output().unwrap();
    assert_eq!(String::from_utf8_lossy(&fresh.stdout), updated);
}
