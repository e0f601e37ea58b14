"""Times reading every asset from C, .NET and Mono, in turns: compare.py BUILD [ROUNDS]. Run .ci/dotnet first."""

import os
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

HERE = Path(__file__).resolve().parent
DOTNET = HERE.parent


def main(build: str, rounds: str = "5") -> None:
    environment = os.environ | {"LD_LIBRARY_PATH": str(DOTNET / "dist")}
    with tempfile.TemporaryDirectory() as work:
        subprocess.run(["dotnet", "build", HERE, "-c", "Release", "-v", "q", "--disable-build-servers"], check=True)
        linking = [f"-I{DOTNET.parent}/c/include", f"-L{DOTNET}/dist", "-lbaler_c"]
        subprocess.run(["cc", "-O2", HERE / "read_all.c", *linking, "-o", f"{work}/read_all"], check=True)
        managed = f"{DOTNET}/artifacts/bin/Bench/release/Bench.dll"
        programs = {
            "C": [f"{work}/read_all"],
            ".NET": ["dotnet", "exec", "--runtimeconfig", f"{DOTNET}/runtimeconfig.json", managed],
            "Mono": ["mono", managed],
        }
        for way in ["load", "stream"]:
            times: dict[str, list[float]] = {name: [] for name in programs}
            contents = set()
            for _ in range(int(rounds)):
                for name, command in programs.items():
                    seconds, *content = subprocess.check_output([*command, way, build], env=environment).split()
                    times[name].append(float(seconds))
                    contents.add(tuple(content))
            if len(contents) != 1:
                sys.exit(f"the programs read different bytes: {contents}")
            for name, samples in times.items():
                median = statistics.median(samples)
                print(f"{way:6} {name:4} {median:.3f} s, {median / statistics.median(times['C']):.2f} of C's time")


if __name__ == "__main__":
    main(*sys.argv[1:])
