# Written by `baler addon`, which replaces any edit.
# Finds the scripts and resources that keep a game from starting. The export asks, and so does a game on a new release.
@tool
extends RefCounted

var _seen: Dictionary = {}
var _faults: Array[String] = []
var _named: Array[String] = []


## The files that the main scene, the scene after the update screen or an autoload needs, and that cannot be loaded.
## `setting` gives a project setting by its name.
func find(setting: Callable) -> Array[String]:
	_visit(setting.call("application/run/main_scene"))
	for property: Dictionary in ProjectSettings.get_property_list():
		if property["name"].begins_with("autoload/"):
			_visit(str(ProjectSettings.get_setting(property["name"])).trim_prefix("*"))
	# A later scene may lack a file and never be used, so only its scripts count.
	var at_start: int = _faults.size()
	while not _named.is_empty():
		_visit(_named.pop_back())
	var later: Array[String] = _faults.slice(at_start).filter(
		func(path: String) -> bool: return FileAccess.file_exists(path)
	)
	return _faults.slice(0, at_start) + later


func _visit(name_or_uid: String, fallback: String = "") -> void:
	var path: String = name_or_uid
	if path.begins_with("uid://"):
		var id: int = ResourceUID.text_to_id(path)
		path = ResourceUID.get_id_path(id) if ResourceUID.has_id(id) else (fallback if fallback != "" else path)
	if path == "" or _seen.has(path):
		return
	_seen[path] = true
	if not ResourceLoader.exists(path):
		_faults.append(path)
	elif path.get_extension() == "gd":
		# A script that does not compile loads all the same, but extends nothing.
		var script: Script = load(path)
		if script == null or script.get_instance_base_type() == &"":
			_faults.append(path)
	elif path.get_extension() in ["tscn", "scn", "tres", "res"]:
		for next_scene: String in _next_scenes(path):
			_visit(next_scene)
		for dependency: String in ResourceLoader.get_dependencies(path):
			var parts: PackedStringArray = dependency.split("::")
			_visit(parts[0], parts[2] if parts.size() > 2 else "")
	if Engine.is_editor_hint() and path.get_extension() in ["gd", "tscn", "tres"]:
		_visit_named_in(FileAccess.get_file_as_string(path))


# The editor has the sources, and so can follow the scenes that the game changes to later.
func _visit_named_in(source: String) -> void:
	var names: RegEx = RegEx.create_from_string("\"(res://[^\"\n]+\\.(?:gd|tscn|scn)|uid://\\w+)\"")
	for found: RegExMatch in names.search_all(source):
		var named: String = found.get_string(1)
		if ResourceUID.has_id(ResourceUID.text_to_id(named)) if named.begins_with("uid://") else ResourceLoader.exists(named):
			_named.append(named)


# A game whose first scene is the update screen has only started once the scene after it runs.
func _next_scenes(path: String) -> Array[String]:
	var found: Array[String] = []
	if not "addons/baler/update_screen" in "".join(ResourceLoader.get_dependencies(path)):
		return found
	var scene: PackedScene = load(path) as PackedScene
	var state: SceneState = scene.get_state() if scene != null else null
	for node: int in state.get_node_count() if state != null else 0:
		for property: int in state.get_node_property_count(node):
			if state.get_node_property_name(node, property) == &"next_scene":
				found.append(str(state.get_node_property_value(node, property)))
	return found
