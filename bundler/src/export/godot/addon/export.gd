# Written by `baler addon`, which replaces any edit.
# After Godot has exported a game, this builds bundles from its pack and ships them in its place.
@tool
extends EditorExportPlugin

const EDITOR_ONLY: Array[String] = ["res://addons/baler/plugin.gd", "res://addons/baler/export.gd"]

var _executable: String = ""
var _build: String = ""
var _target: String = ""
var _features: PackedStringArray = []


func _get_name() -> String:
	return "Baler"


# Godot asks only the plug-ins that say so for their overrides.
func _supports_platform(_platform: EditorExportPlatform) -> bool:
	return true


# The game's content lies beside the executable in any case, so its small pack does too.
func _get_export_options_overrides(platform: EditorExportPlatform) -> Dictionary:
	return {"binary_format/embed_pck": false} if platform is EditorExportPlatformPC else {}


func _export_begin(features: PackedStringArray, _is_debug: bool, path: String, _flags: int) -> void:
	_executable = ""
	# Other platforms, lone packs and archives stay as Godot makes them.
	if get_export_platform() is EditorExportPlatformPC and path.get_extension() not in ["pck", "zip"]:
		_executable = _absolute(path)
		_features = features
		var builds: String = _setting("baler/export/builds")
		_build = _absolute(builds).path_join(get_export_preset().get_preset_name().validate_filename())
		_target = _setting("baler/updates/target")
		if _target == "":
			_target = get_export_platform().get_os_name()


func _export_file(path: String, _type: String, _features: PackedStringArray) -> void:
	if path in EDITOR_ONLY:
		skip()


func _export_end() -> void:
	var pack: String = _executable.get_basename() + ".pck"
	if _executable == "" or not FileAccess.file_exists(pack):
		return
	var build: Array[String] = ["build", _absolute(""), "--godot-pack", pack, "-o", _build]
	build.append("--target=" + _target)
	if FileAccess.file_exists(_build.path_join("current.baler")):
		build.append_array(["--previous", _build])
	var why: String = _run(build)
	if why == "":
		FileAccess.open(_build.path_join(".gdignore"), FileAccess.WRITE)
		why = _run(["export", "godot", _build, "-o", _executable.get_base_dir(), "--boot-pack", pack])
	if why != "":
		_fail(why, pack)


# Godot's whole pack holds the downloadable content, and an earlier export's packs are stale, so none of them stays.
func _fail(why: String, pack: String) -> void:
	var packs: String = _executable.get_base_dir().path_join("baler_packs")
	var owner: String = packs.path_join("boot.txt")
	if not FileAccess.file_exists(owner) or FileAccess.get_file_as_string(owner) == pack.get_file():
		_remove_folder(packs)
	DirAccess.remove_absolute(pack)
	DirAccess.remove_absolute(_executable)
	get_export_platform().add_message(EditorExportPlatform.EXPORT_MESSAGE_ERROR, "Baler", why)
	# Godot has called the export a success already, and would exit with 0.
	if "--export-release" in OS.get_cmdline_args() or "--export-debug" in OS.get_cmdline_args():
		(Engine.get_main_loop() as SceneTree).quit.call_deferred(1)


func _remove_folder(path: String) -> void:
	var folder: DirAccess = DirAccess.open(path)
	if folder == null:
		return
	folder.include_hidden = true
	for child: String in folder.get_directories():
		if not folder.is_link(child):
			_remove_folder(path.path_join(child))
	for file: String in folder.get_files():
		folder.remove(file)
	DirAccess.remove_absolute(path)


# The game reads its settings with its own features, so the export must too.
func _setting(setting: String) -> String:
	for property: Dictionary in ProjectSettings.get_property_list():
		var path: String = property["name"]
		if path.begins_with(setting + ".") and path.get_extension() in _features:
			return str(ProjectSettings.get_setting(path)).strip_edges()
	return str(ProjectSettings.get_setting(setting, "")).strip_edges()


func _absolute(path: String) -> String:
	var global: String = ProjectSettings.globalize_path(path)
	var project: String = ProjectSettings.globalize_path("res://")
	return global if global.is_absolute_path() else project.path_join(global)


# Gives why it failed, or nothing.
func _run(arguments: Array[String]) -> String:
	var command: String = _setting("baler/export/command")
	if OS.has_environment("BALER"):
		command = OS.get_environment("BALER")
	# `OS.execute` would hand the names to a shell.
	var process: Dictionary = OS.execute_with_pipe(command, arguments)
	var said: String = ""
	var code: int = -1
	if not process.is_empty():
		var talk: FileAccess = process["stderr"]
		while talk.get_error() == OK:
			said += talk.get_line() + "\n"
		while OS.is_process_running(process["pid"]):
			OS.delay_msec(5)
		code = OS.get_process_exit_code(process["pid"])
	print(said.strip_edges())
	var why: String = said if "error" in said else "Check the setting `baler/export/command`."
	return "" if code == 0 else "`%s %s` failed. %s" % [command, arguments[0], why]
