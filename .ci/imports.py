"""Fails if a folder of modules is part of a circle of imports: imports.py SOURCE_FOLDER...

Single files that lie side by side may name each other, as an asset and its bundle must.
"""

import re
import sys
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

Module = tuple[str, ...]
USE = r"^ *(?:pub\S* )?use ([^;]+);"


def expand(tree: str) -> Iterator[Module]:
    """The paths of a `use` tree."""
    stack: list[Module] = [()]
    path: Module = ()
    for token in re.findall(r"\w+(?: as \w+)?|[{},]", tree + ","):
        if token == "{":
            stack.append(path)
        elif token in "},":
            if path != stack[-1]:
                yield path
            if token == "}":
                stack.pop()
            path = stack[-1]
        else:
            path += (token.split()[0],)


def imports(module: Module, code: str) -> Iterator[Module]:
    """The paths that a file names, from its crate's root."""
    code = re.sub(r"//.*", "", code).split("#[cfg(test)]\nmod tests {")[0]
    for tree in re.findall(USE, code, re.MULTILINE) + re.findall(r"\b(?:crate|super)(?:::\w+)+", code):
        for path in expand(tree):
            base = () if path[0] == "crate" else module[: len(module) - path.count("super")]
            yield base + tuple(part for part in path if part not in ("crate", "super", "self"))


def circles(source: Path) -> Iterator[str]:
    files = {file.relative_to(source).with_suffix("").parts: file for file in source.rglob("*.rs")}
    files = {path: file for path, file in files.items() if path[-1] not in ("tests", "races")}
    modules = {path[:-1] if path[-1] in ("mod", "lib") else path: file for path, file in files.items()}
    named = {module: list(imports(module, file.read_text())) for module, file in modules.items()}

    def home(path: Module, hops: int = 8) -> Module:
        """The module that defines an item, through any re-exports."""
        module = next(path[:end] for end in range(len(path), -1, -1) if path[:end] in modules)
        sources = [other for other in named[module] if other[-1:] == path[len(module) :][:1] and other != path]
        return home(sources[0], hops - 1) if sources and hops else module

    siblings: dict[Module, dict[str, set[str]]] = defaultdict(lambda: defaultdict(set))
    for module, paths in named.items():
        for target in map(home, paths):
            for depth, (own, other) in enumerate(zip(module, target)):
                if own != other:
                    siblings[module[:depth]][own].add(other)
                    break
    for parent, graph in siblings.items():
        for start in [name for name in graph if source.joinpath(*parent, name).is_dir()]:
            reached: set[str] = set()
            chains = [[start]]
            for chain in chains:
                chains += [chain + [name] for name in sorted(graph[chain[-1]] - reached)]
                reached |= graph[chain[-1]]
            circle = [chain for chain in chains[1:] if chain[-1] == start]
            yield from (f"{source.joinpath(*parent)}: {' imports '.join(chain)}" for chain in circle)


if __name__ == "__main__":
    sys.exit("\n".join(circle for source in sys.argv[1:] for circle in circles(Path(source))) or None)
