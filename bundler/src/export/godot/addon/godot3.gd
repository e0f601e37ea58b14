# Written by `baler export godot`, which replaces any edit.
# What `packs.gd` needs that differs between engines, for Godot 3.
extends Reference

const GODOT: int = 3


func _file_exists(path: String) -> bool:
	return File.new().file_exists(path)


# Empty unless the file holds a JSON object.
func _read_json(path: String) -> Dictionary:
	var file: File = File.new()
	if file.open(path, File.READ) != OK:
		return {}
	var parsed: JSONParseResult = JSON.parse(file.get_as_text())
	return parsed.result if parsed.result is Dictionary else {}


# Godot 3 has no uids.
func _register_uid(_uid: String, _path: String) -> void:
	pass


func _restore_uids() -> void:
	pass


func _md5(path: String) -> String:
	return File.new().get_md5(path)


# Godot 3 reads its global classes only at start.
func _global_classes() -> Array:
	return []


func _add_global_classes(_classes: Array) -> void:
	pass


func _note_in_use(_path: String, _files: Array) -> void:
	pass
