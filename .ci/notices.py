"""Prints the licence of every crate that is compiled into the named packages: notices.py PACKAGE..."""

import json
import re
import subprocess
import sys
from pathlib import Path

LICENCE_FILE = re.compile(r"licen[cs]e|copying|notice|copyright|ufl\.txt", re.IGNORECASE)


def cargo(*arguments: str) -> str:
    return subprocess.check_output(["cargo", *arguments, "--locked"], encoding="utf-8")


def main(packages: list[str]) -> None:
    chosen = [f"--package={package}" for package in packages]
    tree = cargo("tree", "--edges=normal,no-proc-macro", "--prefix=none", *chosen)
    linked = {tuple(line.split()[:2]) for line in tree.splitlines()}
    parts = [Path("THIRD-PARTY.md").read_bytes(), Path("bundler/report/vendor/d3-hierarchy.LICENSE").read_bytes()]
    for crate in json.loads(cargo("metadata", "--format-version=1"))["packages"]:
        if crate["source"] and (crate["name"], f"v{crate['version']}") in linked:
            parts.append(f"==== {crate['name']} {crate['version']}: {crate['license']}".encode())
            # A crate that bundles a C library keeps that library's licence a few folders down.
            files = sorted(Path(crate["manifest_path"]).parent.rglob("*"))
            parts += [file.read_bytes() for file in files if LICENCE_FILE.match(file.name) and file.is_file()]
    sys.stdout.buffer.write(b"\n\n".join(parts))


if __name__ == "__main__":
    main(sys.argv[1:])
