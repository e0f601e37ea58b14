//! GDScript, and C# in Godot.

use baler::WarningKind::MissingReference;

use crate::case::Case;

cases! {
    lua_modules_start_at_the_games_folder: Case::new()
        .text("g/main.lua", "require 'foes.rat' -- require 'old'\n--[[\nrequire 'old' ]] pcall(require, \"ui\")\n\
            require('socket') require('old' .. name) prerequire('old')")
        .text("g/foes/rat.lua", "local util = require(\"util\")")
        .text("g/ui/init.lua", "require(folder .. '.util')")
        .leaves(&["g/old.lua", "g/foes/util.lua"])
        .strong("g/main.lua", &["g/foes/rat.lua", "g/ui/init.lua"])
        .strong("g/foes/rat.lua", &["g/util.lua"])
        .strong("g/ui/init.lua", &["g/ui/util.lua"]);

    preload_may_be_relative_a_uid_or_split_over_lines: Case::new()
        .text("s/a.gd", "const A = preload(\"../hero.png\")\nconst B = preload('uid://b1')\n\
            const C = preload(\n\t# why\n\t\"res://c.tscn\",\n)\nvar d = preload \\\n\t(r\"d.png\")\n\
            var e = preload(\"\"\"res://caf\\u00e9.png\"\"\")")
        .text("b.gd.uid", "uid://b1\n")
        .strong("s/a.gd", &["hero.png", "b.gd", "c.tscn", "s/d.png", "café.png"]);

    preload_in_a_comment_or_a_string_is_none: Case::new()
        .text("a.gd", "# preload(\"res://no.png\")\nvar a = \"preload(\\\"res://no.png\\\") #\"\n\
            var b = 'preload(\"res://no.png\")'\n\"\"\"\nsay \" and\npreload(\"res://no.png\")\n\"\"\"\n\
            var c = \"\\\\\" + str(preload(\"res://yes.png\"))")
        .leaves(&["no.png"])
        .strong("a.gd", &["yes.png"]);

    load_and_path_strings_are_weak: Case::new()
        .text("s/a.gd", "var a = load(\"res://hero.png\")\nvar b = ResourceLoader.load(\"top.png\", \"Texture\")\n\
            var c = [\"res://c.tscn\", \"res://d.tres::7\"]\n\
            func f(): get_tree().change_scene_to_file(\"res://e.tscn\")")
        .weak("s/a.gd", &["hero.png", "top.png", "c.tscn", "d.tres", "e.tscn"]);

    only_a_whole_literal_that_is_loaded_can_be_missing: Case::new()
        .text("a.gd", "var a = load(\"res://levels/\" + name)\nvar b = load(\"res://%d.tscn\" % n)\n\
            var c = config.load(\"res://save.cfg\")\nvar d = load(\"user://mod.tres\")\nvar e = \"uid://gone\"\n\
            var f = load(\"res://gone.png\")\nvar g = preload(\"uid://cgone7\")")
        .warns(MissingReference, "a.gd:6: refers to `gone.png`")
        .warns(MissingReference, "a.gd:7: no file has the uid `uid://cgone7`");

    extends_and_classes_are_strong: Case::new()
        .text("a.gd", "extends \"base/hero.gd\"\nvar foe: Foe\nfunc f():\n\treturn 9 % Limits.MAX + 9%item.new().n")
        .text("base/hero.gd", "class_name Hero extends Actor")
        .text("actor.gd", "extends Node\nclass_name Actor, \"res://icon.svg\"\nvar next: Actor")
        .text("foe.gd", "class_name Foe")
        .text("limits.gd", "class_name Limits")
        .text("item.gd", "class_name item")
        .strong("a.gd", &["base/hero.gd", "foe.gd", "limits.gd", "item.gd"])
        .strong("base/hero.gd", &["actor.gd"])
        .weak("actor.gd", &["icon.svg"]);

    nodes_members_and_own_names_are_no_classes: Case::new()
        .text("a.gd", "var a = $Foe\nvar b = $Level/%Foe/Foe.x\nvar c = %Foe\nvar d = kinds.Foe # Foe\nvar e = \"Foe\"")
        .text("b.gd", "func f(): return Foe.A\nenum Foe { A }")
        .text("foe.gd", "class_name Foe");

    a_variable_may_be_named_as_its_class: Case::new()
        .text("a.gd", "@export var Stats: Stats\nvar Foe = 1")
        .text("stats.gd", "class_name Stats")
        .text("foe.gd", "class_name Foe")
        .strong("a.gd", &["stats.gd"]);

    a_global_class_may_be_written_in_csharp: Case::new()
        .text("a.gd", "var a: Stats\nvar b: Plain")
        .text("Stats.cs", "[Tool, GlobalClass]\npublic partial class Stats : Resource { }\nclass Plain { }")
        .strong("a.gd", &["Stats.cs"]);

    a_preload_through_constants_is_strong: Case::new()
        .text("a.gd", "const DIR: String = \"art/\"\nconst ONE := DIR + \"one.png\"\nconst A = preload(ONE)\nvar b = preload(DIR + \"two.png\")")
        .strong("a.gd", &["art/one.png", "art/two.png"]);

    a_folder_a_template_and_text_markup_are_weak: Case::new()
        .text("a.gd", "var a = DirAccess.open(\"res://cards\")\nvar b = \"res://foes/%s.png\" % name\nvar c = \"res://\"")
        .text("b.gd", "var text = \"Press [img=16]res://keys/e.png[/img] or [font=res://bold.ttf]wait[/font]\"")
        .weak("a.gd", &["cards/ace.png", "cards/red/two.png", "foes/rat.png"])
        .weak("b.gd", &["keys/e.png", "bold.ttf"]);

    csharp_path_strings_are_weak: Case::new()
        .text("A.cs", "// GD.Load(\"res://no.png\")\nchar q = '\"'; var a = GD.Load<Texture2D>(@\"res://hero.png\");")
        .leaves(&["no.png", "project.godot"])
        .weak("A.cs", &["hero.png"]);
}
