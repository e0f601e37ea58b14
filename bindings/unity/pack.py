"""Writes the Unity package as a tarball: pack.py DLL IOS_DLL NATIVE_LIBRARIES OUTPUT_FOLDER.

NATIVE_LIBRARIES has a folder for each .NET runtime identifier. Unity cannot write into an installed package, and
ignores a file that has no .meta, so this makes one for every file and folder.
"""

import hashlib
import io
import json
import sys
import tarfile
import tomllib
from pathlib import Path, PurePosixPath
from typing import NamedTuple

HERE = Path(__file__).resolve().parent
REPOSITORY = HERE.parent.parent


class Platform(NamedTuple):
    """How Unity's plug-in importer names a player, and the editor that runs the same library."""

    group: str
    name: str
    cpu: str
    editor: str | None = None


PLATFORMS = {
    "linux-x64": Platform("Standalone", "Linux64", "x86_64", "Linux"),
    "win-x64": Platform("Standalone", "Win64", "x86_64", "Windows"),
    "osx": Platform("Standalone", "OSXUniversal", "AnyCPU", "OSX"),
    "android-arm64": Platform("Android", "Android", "ARM64"),
    "android-arm": Platform("Android", "Android", "ARMv7"),
    "android-x64": Platform("Android", "Android", "X86_64"),
    "ios-arm64": Platform("iPhone", "iOS", "AnyCPU"),
}
IMPORTERS = {".cs": "MonoImporter", ".asmdef": "AssemblyDefinitionImporter", ".txt": "TextScriptImporter"}


def entry(key: str, enabled: bool, settings: dict[str, str]) -> str:
    lines = "".join(f"\n        {name}: {value}" for name, value in settings.items()) or " {}"
    return f"  - first:\n      {key}\n    second:\n      enabled: {int(enabled)}\n      settings:{lines}\n"


def plugin(*entries: str) -> str:
    return "PluginImporter:\n  serializedVersion: 2\n  validateReferences: 1\n  platformData:\n" + "".join(entries)


def only_for(platform: Platform) -> str:
    editor = {"CPU": platform.cpu, "DefaultValueInitialized": "true", "OS": platform.editor or "AnyOS"}
    return plugin(
        entry("Any: ", False, {}),
        entry("Editor: Editor", platform.editor is not None, editor),
        entry(f"{platform.group}: {platform.name}", True, {"CPU": platform.cpu}),
    )


def for_all_but_ios() -> str:
    return plugin(
        entry("'': Any", False, {"Exclude Editor": "0", "Exclude iOS": "1"}),
        entry("Any: ", True, {}),
        entry("Editor: Editor", True, {"CPU": "AnyCPU", "DefaultValueInitialized": "true", "OS": "AnyOS"}),
        entry("iPhone: iOS", False, {}),
    )


def meta(path: str, importer: str) -> bytes:
    # A GUID depends on the path alone, so a project's references survive a new version.
    guid = hashlib.sha256(f"com.baler.unity/{path}".encode()).hexdigest()[:32]
    return f"fileFormatVersion: 2\nguid: {guid}\n{importer}".encode()


def plain(importer: str) -> str:
    return f"{importer}:\n  externalObjects: {{}}\n"


def contents(version: str, dll: Path, ios_dll: Path, native: Path) -> dict[str, bytes]:
    files: dict[str, bytes] = {}

    def add(path: str, content: bytes, importer: str | None = None) -> None:
        files[path] = content
        files[f"{path}.meta"] = meta(path, importer or plain(IMPORTERS.get(Path(path).suffix, "DefaultImporter")))
        for folder in map(str, PurePosixPath(path).parents[:-1]):
            files[f"{folder}.meta"] = meta(folder, "folderAsset: yes\n" + plain("DefaultImporter"))

    manifest = json.loads((HERE / "package.json").read_text()) | {"version": version}
    add("package.json", json.dumps(manifest, indent=2).encode(), plain("PackageManifestImporter"))
    for source in [*HERE.glob("*/*.cs"), *HERE.glob("*/*.asmdef")]:
        add(source.relative_to(HERE).as_posix(), source.read_bytes())
    add("Editor/BalerBundles.cs", (REPOSITORY / "bundler/src/export/unity/BalerBundles.cs").read_bytes())
    for notice in [*REPOSITORY.glob("LICENSE-*"), *native.glob("*.txt")]:
        add(notice.name, notice.read_bytes())
    # iOS links the native library into the game, so its DLL imports from "__Internal".
    add("Plugins/Baler.dll", dll.read_bytes(), for_all_but_ios())
    add("Plugins/Baler.xml", dll.with_suffix(".xml").read_bytes(), plain("TextScriptImporter"))
    add("Plugins/ios-arm64/Baler.dll", ios_dll.read_bytes(), only_for(PLATFORMS["ios-arm64"]))
    for library in native.glob("*/*baler_c.*"):
        runtime = library.parent.name
        add(f"Plugins/{runtime}/{library.name}", library.read_bytes(), only_for(PLATFORMS[runtime]))
    return files


def main(dll: str, ios_dll: str, native: str, output: str) -> None:
    version = tomllib.loads((REPOSITORY / "Cargo.toml").read_text())["workspace"]["package"]["version"]
    files = contents(version, Path(dll), Path(ios_dll), Path(native))
    with tarfile.open(Path(output) / f"com.baler.unity-{version}.tgz", "w:gz", compresslevel=6) as archive:
        for path, content in sorted(files.items()):
            member = tarfile.TarInfo(f"package/{path}")
            member.size = len(content)
            archive.addfile(member, io.BytesIO(content))


if __name__ == "__main__":
    main(*sys.argv[1:])
