# Written by `baler addon`, which replaces any edit.
# Runs the `baler` command, or another program, and holds what came of it.
@tool
extends RefCounted

const INSTALLED_FROM: String = "res://.godot/baler_command.txt"

## Its exit code, or -1 if it could not be started.
var code: int = -1
## What it printed on its standard output, and on its standard error.
var output: String = ""
var said: String = ""


## `setting` is the value of `baler/export/command`.
static func find_baler(setting: String) -> String:
	if OS.has_environment("BALER"):
		return OS.get_environment("BALER")
	if setting == "baler" and FileAccess.file_exists(INSTALLED_FROM):
		var installer: String = FileAccess.get_file_as_string(INSTALLED_FROM)
		return installer if FileAccess.file_exists(installer) else setting
	return setting


## A path of the file system, for one that may be relative to the project.
static func absolute(path: String) -> String:
	var global: String = ProjectSettings.globalize_path(path)
	var project: String = ProjectSettings.globalize_path("res://")
	return global if global.is_absolute_path() else project.path_join(global).simplify_path()


## Waits for the program to end.
func _init(program: String, arguments: PackedStringArray) -> void:
	# `OS.execute` would hand the arguments to a shell.
	var process: Dictionary = OS.execute_with_pipe(program, arguments, false)
	if not process.is_empty():
		var streams: Dictionary = {"stdio": PackedByteArray(), "stderr": PackedByteArray()}
		var is_running: bool = true
		while is_running:
			is_running = OS.is_process_running(process["pid"])
			for stream: String in streams:
				streams[stream] += _drain(process[stream])
			OS.delay_msec(2)
		code = OS.get_process_exit_code(process["pid"])
		output = streams["stdio"].get_string_from_utf8()
		said = streams["stderr"].get_string_from_utf8().strip_edges()
	if code != 0 and not "error" in said.to_lower():
		said += "\n`%s` could not be run. Check the setting `baler/export/command`." % program


## The output of a command that was given `--json`, or nothing.
func json() -> Dictionary:
	var parser: JSON = JSON.new()
	return parser.data if parser.parse(output) == OK and parser.data is Dictionary else {}


func _drain(pipe: FileAccess) -> PackedByteArray:
	var bytes: PackedByteArray = []
	var piece: PackedByteArray = pipe.get_buffer(65536)
	while not piece.is_empty():
		bytes += piece
		piece = pipe.get_buffer(65536)
	return bytes
