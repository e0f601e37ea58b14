"""Checks the Unity package by the rules of Unity's Package Manager: check_unity_package.py TARBALL."""

import json
import sys
import tarfile
from pathlib import PurePosixPath

import yaml


def players(meta: bytes) -> set[str]:
    """The platforms that a plug-in is enabled for."""
    entries = yaml.safe_load(meta)["PluginImporter"]["platformData"]
    return {name or group for entry in entries if entry["second"]["enabled"] for group, name in entry["first"].items()}


def main(tarball: str) -> None:
    files = {}
    with tarfile.open(tarball) as archive:
        for member in archive:
            content = archive.extractfile(member)
            assert content and member.name.startswith("package/"), member.name
            files[member.name.removeprefix("package/")] = content.read()

    metas = {path.removesuffix(".meta"): content for path, content in files.items() if path.endswith(".meta")}
    assets = {path for path in files if not path.endswith(".meta")}
    folders = {str(folder) for path in assets for folder in PurePosixPath(path).parents[:-1]}
    assert set(metas) == assets | folders, set(metas) ^ (assets | folders)
    assert len({yaml.safe_load(meta)["guid"] for meta in metas.values()}) == len(metas), "a GUID is used twice"

    manifest = json.loads(files["package.json"])
    assert tarball.endswith(f"/{manifest['name']}-{manifest['version']}.tgz")
    definitions = {PurePosixPath(path).parent: json.loads(files[path]) for path in assets if path.endswith(".asmdef")}
    scripts = {PurePosixPath(path).parent for path in assets if path.endswith(".cs")}
    assert scripts == set(definitions), "Unity compiles a package's scripts only under an assembly definition"
    assert definitions[PurePosixPath("Editor")]["versionDefines"][0]["name"] == manifest["name"]
    assert "Editor/BalerBundles.cs" in assets

    assert b"__Internal" in files["Plugins/ios-arm64/Baler.dll"] and b"__Internal" not in files["Plugins/Baler.dll"]
    assert players(metas["Plugins/ios-arm64/Baler.dll"]) == {"iOS"}
    assert players(metas["Plugins/Baler.dll"]) == {"Any", "Editor"} and b"Exclude iOS: 1" in metas["Plugins/Baler.dll"]
    assert players(metas["Plugins/linux-x64/libbaler_c.so"]) == {"Editor", "Linux64"}


if __name__ == "__main__":
    main(sys.argv[1])
