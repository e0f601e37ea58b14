"""Runs the recipes of a page as their services would, each job in a fresh clone, and checks what players get.

Usage: recipes.py PAGE GAME WORK, with `baler` on the path. The site is a folder, `gh` only records what it is given, and
`cargo install` is left out, because .ci/install covers it.
"""

import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import yaml

page, game, work = (Path(argument).resolve() for argument in sys.argv[1:])
origin, site, secret, comment = (work / name for name in ("origin", "site", "secret", "comment"))
blocks: list[tuple[str, str]] = re.findall(r"^```(\w+)\n(.*?)^```", page.read_text(), re.M | re.S)
recipes = {yaml.safe_load(text).get("name", "gitlab"): text for kind, text in blocks if kind == "yaml"}
EXPRESSION = re.compile(r"\$\{\{ (.*?) }}")
STAND_INS = f"""
gh() {{ if [ "$1" = secret ]; then cat > '{secret}'; else cp "$5" '{comment}'; fi; }}
cargo() {{ :; }}
"""


def shell(lines: str, folder: Path, **variables: str) -> str:
    """Runs lines until one fails, and returns all that they print."""
    command, environment = ["bash", "-euo", "pipefail", "-c", STAND_INS + lines], os.environ | variables
    done = subprocess.run(command, cwd=folder, env=environment, stdout=subprocess.PIPE, stderr=subprocess.STDOUT)
    if done.returncode != 0:
        raise RuntimeError(done.stdout.decode())
    return done.stdout.decode()


def commit(number: int) -> None:
    (origin / "game/version.txt").write_text(str(number))
    (origin / "NOTES.md").write_text(f"Notes of {number}")
    identity = "-c user.name=test -c user.email=test@example.invalid"
    lines = f"git add -A && git {identity} commit -qm {number} && git tag v{number}"
    shell(lines, origin, GIT_COMMITTER_DATE=f"2030-01-0{number}T00:00:00Z")


def clone(tag: str, kept: tuple[str, ...], is_shallow: bool = True) -> Path:
    """A new machine, which has of the last one only the folders that are `kept`."""
    folder, last = work / "machine", work / "last"
    shutil.rmtree(last, ignore_errors=True)
    if folder.exists():
        folder.rename(last)
    shell(f"git clone -q {'--depth 1' if is_shallow else ''} --branch {tag} 'file://{origin}' machine", work)
    for name in kept:
        (last / name).rename(folder / name)
    return folder


def github(name: str, tag: str, kept: tuple[str, ...] = (), choice: str = "") -> str:
    workflow, folder = yaml.safe_load(recipes[name]), clone(tag, kept, "fetch-depth: 0" not in recipes[name])
    values = {
        "github.workspace": str(folder),
        "secrets.BALER_SECRET_KEY": secret.read_text(),
        "inputs.step": choice,
        "inputs.tag": tag,
    }
    service = {name: str(folder / name) for name in ("GITHUB_OUTPUT", "GITHUB_STEP_SUMMARY", "XDG_CACHE_HOME")}
    service |= {"GITHUB_REF_NAME": tag, "SITE": str(site)}
    said = ""
    for step in (step for step in workflow["jobs"][name]["steps"] if "run" in step):
        stated = workflow["env"] | step.get("env", {})
        variables = {key: EXPRESSION.sub(lambda it: values.get(it[1], ""), stated[key]) for key in stated}
        said += shell(step["run"], folder, **(variables | service))
    return said


def gitlab(tag: str, kept: tuple[str, ...] = ()) -> str:
    job, folder = yaml.safe_load(recipes["gitlab"])["assets"], clone(tag, kept)
    cache = job["variables"]["BALER_CACHE_DIR"].replace("$CI_PROJECT_DIR", str(folder))
    return shell("\n".join(job["script"]), folder, BALER_CACHE_DIR=cache)


def releases_of_players() -> list[int]:
    """Updates two players, of whom one is in a rollout of 10% and the other is not in one of 50%."""
    found = []
    for percent in (5, 75):
        state = work / f"player-{percent}/.baler"
        state.mkdir(parents=True, exist_ok=True)
        (state / "rollout").write_bytes((percent * 100).to_bytes(8, "little"))
        update = f"baler update site --into '{state.parent}' --public-key game.key.pub --json 2>/dev/null"
        release = json.loads(shell(update, work))["release"]
        number = shell(f"baler cat '{state.parent}' version.txt", work)
        head = shell(f"git rev-parse v{number}", origin).strip()
        assert [release[key] for key in ("name", "notes", "commit")] == [f"v{number}", f"Notes of {number}", head]
        found.append(int(number))
    return found


def refusal(name: str, tag: str, choice: str = "") -> str:
    try:
        github(name, tag, choice=choice)
    except RuntimeError as error:
        return str(error)
    return ""


for name in recipes.keys() - {"gitlab"}:
    subprocess.run(["actionlint", "-"], input=recipes[name].encode(), check=True)

shutil.copytree(game, origin / "game")
(origin / "tools/baler").mkdir(parents=True)
(origin / "tools/baler/Cargo.toml").touch()
shell("git init -q", origin)
for kind, text in blocks:
    if kind == "toml":
        (origin / "game/baler.toml").write_text((game / "baler.toml").read_text() + text)
    elif kind == "sh":
        shell(text, origin)
for number in (1, 2, 3):
    commit(number)

github("assets", "v1")
github("assets", "v2", kept=("out", "baler-cache"))
assert "version" in comment.read_text()
gitlab("v1")
assert "version.txt" in gitlab("v2", kept=("out", "baler-cache"))

github("release", "v1")
github("rollout", "v1", choice="everyone")
github("release", "v2")
assert releases_of_players() == [1, 1]
steps = {"stage": [2, 1], "halt": [2, 1], "resume": [2, 1], "50%": [2, 1], "100%": [2, 2], "rollback": [1, 1]}
for choice, expected in steps.items():
    if choice == "resume":
        assert all("halted" in refusal("rollout", "v2", old) for old in ("stage", "50%", "100%"))
    for _ in range(2):
        github("rollout", "v2", choice=choice)
        assert releases_of_players() == expected, choice
assert "already" in github("release", "v2") and "--allow older" in refusal("release", "v1")
github("release", "v3")
github("rollout", "v3", choice="stage")
for choice in ("everyone", "100%", "rollback"):
    assert "`v2` was expected" in refusal("rollout", "v2", choice), choice
assert releases_of_players() == [3, 1]
print("The recipes work")
