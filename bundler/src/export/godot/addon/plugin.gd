# Written by `baler addon`, which replaces any edit.
@tool
extends EditorPlugin

const Export := preload("export.gd")
const SETTINGS: Dictionary = {
	"baler/export/command": "baler",
	"baler/export/builds": "res://baler_builds",
	"baler/updates/site": "",
	"baler/updates/public_key": "",
	"baler/updates/channel": "stable",
	"baler/updates/game_version": 0,
	"baler/updates/game": "",
	"baler/updates/target": "",
}

var _export: Export = Export.new()


func _enable_plugin() -> void:
	add_autoload_singleton("Baler", "res://addons/baler/baler.gd")


func _disable_plugin() -> void:
	remove_autoload_singleton("Baler")


func _enter_tree() -> void:
	for setting: String in SETTINGS:
		if not ProjectSettings.has_setting(setting):
			ProjectSettings.set_setting(setting, SETTINGS[setting])
		ProjectSettings.set_initial_value(setting, SETTINGS[setting])
		ProjectSettings.set_as_basic(setting, true)
	add_export_plugin(_export)


func _exit_tree() -> void:
	remove_export_plugin(_export)
