"""Installs and updates a whole game, beside unpacking a zip and beside HDiffPatch.

Usage: whole_game.py BALER OLD_FOLDER NEW_FOLDER

It needs zip, unzip, hdiffz and hpatchz on the PATH. The work is done in TMPDIR, which must lie on a disk for written bytes
to be counted. Each command is followed by a sync, which is timed with it, since Baler makes its files last before it ends.
"""

import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

baler, old, new = (str(Path(argument).resolve()) for argument in sys.argv[1:4])


def run(*command: str, folder: str = ".") -> str:
    return subprocess.run(command, cwd=folder, check=True, capture_output=True, text=True).stdout


def measure(work: str, command: list[str], download: str | None = None) -> None:
    """Prints one row. `download` is the file that a player would fetch; Baler says its own size."""
    os.sync()
    started = time.monotonic()
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as process:
        output = process.stdout.read() if process.stdout else b""
        _, status, usage = os.wait4(process.pid, 0)
    os.sync()
    seconds = time.monotonic() - started
    assert status == 0, command
    downloaded = os.path.getsize(download) if download else json.loads(output)["bytes_downloaded"]
    written, memory = usage.ru_oublock * 512 / 1e6, usage.ru_maxrss * 1024 / 1e6
    print(f"| {work} | {downloaded:,} | {written:,.1f} MB | {seconds:.1f} s | {memory:,.0f} MB |", flush=True)


def release(name: str, folder: str) -> None:
    run(baler, "build", folder, "--whole-game", "-o", "out", "--previous", "site", "--channel", "stable")
    report = json.loads(run(baler, "publish", "out", "--to", "site", "--key", "key", "--json"))
    print(f"(the {name} release uploads {report['bytes_uploaded']:,} bytes)", file=sys.stderr)
    run("zip", "-qry", f"{os.getcwd()}/{name}.zip", ".", folder=folder)


with tempfile.TemporaryDirectory() as temporary:
    os.chdir(temporary)
    run(baler, "keygen", "-o", "key")
    update = [baler, "update", "site", "--into", "install", "--public-key", "key.pub", "--json"]
    print("| Work | Bytes downloaded | Written | Time | Peak memory |\n|---|--:|--:|--:|--:|")
    release("old", old)
    measure("first install: Baler", update)
    measure("first install: `unzip`", ["unzip", "-q", "old.zip", "-d", "unzipped"], "old.zip")
    release("new", new)
    measure("update: Baler", update)
    measure("update: `unzip`", ["unzip", "-qo", "new.zip", "-d", "unzipped"], "new.zip")
    # `-d` skips its own trial of the patch.
    run("hdiffz", "-s-64", "-c-zstd", "-d", f"{old}/", f"{new}/", "patch")
    measure("update: HDiffPatch", ["hpatchz", f"{old}/", "patch", "patched"], "patch")
    run("diff", "-r", "--no-dereference", "--exclude=.baler", new, json.loads(run(*update))["path"])
