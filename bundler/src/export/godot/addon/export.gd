# Written by `baler addon`, which replaces any edit.
# After Godot has exported a game, this builds bundles from its pack and ships them in its place.
@tool
extends EditorExportPlugin

const EDITOR_ONLY: Array[String] = ["res://addons/baler/plugin.gd", "res://addons/baler/export.gd"]

var _executable: String = ""
var _build: String = ""
var _target: String = ""


func _get_name() -> String:
	return "Baler"


func _get_export_options_overrides(platform: EditorExportPlatform) -> Dictionary:
	return {"binary_format/embed_pck": false} if platform is EditorExportPlatformPC else {}


func _export_begin(features: PackedStringArray, _is_debug: bool, path: String, _flags: int) -> void:
	_executable = ""
	# Other platforms, lone packs and archives stay as Godot makes them.
	if get_export_platform() is EditorExportPlatformPC and path.get_extension() not in ["pck", "zip"]:
		_executable = _absolute(path)
		var builds: String = ProjectSettings.get_setting("baler/export/builds")
		_build = _absolute(builds).path_join(get_export_preset().get_preset_name().validate_filename())
		_target = _target_for(features)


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
	if _run(build):
		FileAccess.open(_build.path_join(".gdignore"), FileAccess.WRITE)
		_run(["export", "godot", _build, "-o", _executable.get_base_dir(), "--boot-pack", pack])


# The game reads the setting with its own features, so the export must too.
func _target_for(features: PackedStringArray) -> String:
	const SETTING: String = "baler/updates/target"
	var target: String = ProjectSettings.get_setting(SETTING, "")
	for setting: Dictionary in ProjectSettings.get_property_list():
		var path: String = setting["name"]
		if path.begins_with(SETTING + ".") and path.get_extension() in features:
			target = ProjectSettings.get_setting(path)
			break
	return target if target.strip_edges() != "" else get_export_platform().get_os_name()


func _absolute(path: String) -> String:
	var global: String = ProjectSettings.globalize_path(path)
	var project: String = ProjectSettings.globalize_path("res://")
	return global if global.is_absolute_path() else project.path_join(global)


# If it fails, the game keeps Godot's whole pack: it plays, but cannot update.
func _run(arguments: Array[String]) -> bool:
	var command: String = ProjectSettings.get_setting("baler/export/command")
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
	if code != 0:
		var why: String = said if "error" in said else "Check the setting `baler/export/command`."
		var message: String = "`%s %s` failed. %s" % [command, arguments[0], why]
		get_export_platform().add_message(EditorExportPlatform.EXPORT_MESSAGE_ERROR, "Baler", message)
	return code == 0
