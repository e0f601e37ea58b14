"""Measures the cookers beside their peers, with the same number of threads, and prints Markdown.

    cooking.py BALER [--textures FOLDER] [--pngs FOLDER] [--models FOLDER] [--sounds FOLDER]
                     [--downloads FOLDER] [--basis FOLDER]

It installs nothing. It needs astcenc, basisu, ctt, gltfpack, gltf-transform and oggenc, and numpy,
Pillow, pyoxipng and texture2ddecoder.
"""

import argparse
import gzip
import io
import json
import os
import resource
import shutil
import struct
import subprocess
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import oxipng
import texture2ddecoder
from PIL import Image

THREADS = os.cpu_count() or 1
Decode = Callable[[bytes, int, int], bytes]


def run(*words: object) -> float:
    """Returns the seconds that it took."""
    start = time.perf_counter()
    subprocess.run([str(word) for word in words], check=True, capture_output=True)
    return time.perf_counter() - start


def row(work: str, ours: float, peer: str, theirs: float, unit: str) -> None:
    compared = f"{ours - theirs:+.2f} dB" if unit == "dB" else f"{ours / theirs:.3f}"
    digits = 0 if unit == "B" else 2
    print(f"| {work} | {ours:,.{digits}f} {unit} | {peer} | {theirs:,.{digits}f} {unit} | {compared} |", flush=True)


def cook(baler: str, work: Path, files: list[Path], rule: str) -> tuple[float, list[Path]]:
    """Builds copies of the files by one rule. Returns the seconds, and what each became."""
    project = Path(tempfile.mkdtemp(dir=work))
    names = [f"{number}{file.suffix}" for number, file in enumerate(files)]
    for file, name in zip(files, names):
        shutil.copy(file, project / name)
    (project / "baler.toml").write_text(f'[[cook]]\ninclude = "*"\n{rule}')
    seconds = run(baler, "build", project, "-o", f"{project}.out")
    run(baler, "extract", f"{project}.out", "-o", f"{project}.cooked")
    return seconds, [Path(f"{project}.cooked", name) for name in names]


def first_level(ktx: Path) -> bytes:
    data = ktx.read_bytes()
    start, length = struct.unpack_from("<QQ", data, 80)
    return data[start : start + length]


def psnr(sources: list[Path], blocks: list[bytes], decode: Decode) -> float:
    """The mean over the images, of their RGB."""
    values = []
    for source, encoded in zip(sources, blocks):
        image = Image.open(source).convert("RGB")
        decoded = np.frombuffer(decode(encoded, *image.size), np.uint8).reshape(image.height, image.width, 4)
        values.append(10 * np.log10(255**2 / np.mean((np.asarray(image, float) - decoded[..., 2::-1]) ** 2)))
    return float(np.mean(values))


def is_large_and_opaque(path: Path) -> bool:
    image = Image.open(path)
    return image.size == (1024, 1024) and image.mode == "RGB"


def textures(baler: str, work: Path, folder: Path) -> None:
    files = sorted(filter(is_large_and_opaque, folder.rglob("*.png")), key=lambda path: -path.stat().st_size)[:8]
    rule = 'use = "texture"\nmips = false\nrole = "data"\nformat = '
    seconds, cooked = cook(baler, work, files, rule + '"astc"')
    peers = [work / f"{number}.astc" for number in range(len(files))]
    theirs = sum(run("astcenc", "-cl", it, peer, "4x4", "-medium", "-j", THREADS) for it, peer in zip(files, peers))
    row(f"ASTC 4×4, {len(files)} textures", seconds, "`astcenc -medium`", theirs, "s")

    def astc(blocks: bytes, width: int, height: int) -> bytes:
        return bytes(texture2ddecoder.decode_astc(blocks, width, height, 4, 4))

    ours = psnr(files, [first_level(path) for path in cooked], astc)
    row("its quality", ours, "the same", psnr(files, [peer.read_bytes()[16:] for peer in peers], astc), "dB")

    cooked = cook(baler, work, files, rule + '"bc7"')[1]
    peers = [work / f"{number}.ktx2" for number in range(len(files))]
    for file, peer in zip(files, peers):
        run("ctt", file, "-o", peer, "-f", "bc7f_bc7", "--quality", "slow")
    ours, theirs = (psnr(files, [first_level(it) for it in each], texture2ddecoder.decode_bc7) for each in (cooked, peers))
    row("BC7's quality", ours, "ctt's bc7f, slow", theirs, "dB")


def size(files: list[Path]) -> int:
    return sum(file.stat().st_size for file in files)


def pngs(baler: str, work: Path, folder: Path) -> None:
    files = sorted(folder.rglob("*.png"))[::10]
    seconds, cooked = cook(baler, work, files, 'use = "png"')
    start = time.perf_counter()
    theirs = sum(len(oxipng.optimize_from_memory(file.read_bytes(), level=2)) for file in files)
    row(f"PNG, {len(files)} files", seconds, "oxipng, level 2", time.perf_counter() - start, "s")
    row("its size", size(cooked), "the same", theirs, "B")


def read_glb(glb: Path) -> tuple[Any, list[bytes]]:
    """Returns its JSON, and the bytes of each of its images."""
    data = glb.read_bytes()
    end = 20 + struct.unpack_from("<I", data, 12)[0]
    model = json.loads(data[20:end])
    views = [model["bufferViews"][image["bufferView"]] for image in model.get("images", [])]
    return model, [data[end + 8 + view.get("byteOffset", 0) :][: view["byteLength"]] for view in views]


def without_images(glb: Path) -> int:
    return glb.stat().st_size - sum(map(len, set(read_glb(glb)[1])))


def models(baler: str, work: Path, folder: Path) -> None:
    whole = [path for path in folder.rglob("*.glb") if b'"uri"' not in path.read_bytes()]
    for file in sorted(whole, key=without_images, reverse=True)[:5]:
        cooked = cook(baler, work, [file], 'use = "mesh"\ncompress = true')[1]
        run("gltfpack", "-i", file, "-o", work / "peer.glb", *"-cc -kn -km -ke -vpf -vtf -kv".split())
        theirs = without_images(work / "peer.glb")
        row(f"{file.name}, without its images", without_images(cooked[0]), "gltfpack, keeping the hierarchy", theirs, "B")


def decibels(source: Image.Image, result: Image.Image) -> float:
    """The PSNR of their RGB, or 60 if that is higher."""
    error = np.mean((np.asarray(source.convert("RGB"), float) - np.asarray(result.convert("RGB"), float)) ** 2)
    return float(10 * np.log10(255**2 / max(float(error), 255**2 / 1e6)))


def downloads(baler: str, work: Path, folder: Path) -> None:
    files = [path for path in sorted(folder.rglob("*.glb")) if b'"uri"' not in path.read_bytes() and read_glb(path)[1]]
    cooked = cook(baler, work, files, 'use = "mesh"\ncompress = true\ntextures = { format = "webp" }')[1]
    peers = [work / f"{number}.glb" for number in range(len(files))]
    for file, peer in zip(files, peers):
        run("gltf-transform", "webp", file, peer)
        run("gltf-transform", "meshopt", peer, peer)
    ours, theirs = (sum(len(gzip.compress(it.read_bytes())) for it in each) for each in (cooked, peers))
    row(f"{len(files)} models, WebP and meshopt, gzipped", ours, "glTF-Transform", theirs, "B")

    def quality(results: list[Path]) -> float:
        pairs = (pair for file, it in zip(files, results) for pair in zip(read_glb(file)[1], read_glb(it)[1], strict=True))
        return float(np.mean([decibels(*(Image.open(io.BytesIO(it)) for it in pair)) for pair in pairs]))

    row("their images' quality", quality(cooked), "the same", quality(peers), "dB")


def cpu_seconds() -> float:
    """Of all programs that have been run."""
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])


def basis(baler: str, work: Path, folder: Path) -> None:
    files = sorted(filter(is_large_and_opaque, folder.rglob("*.png")), key=lambda path: -path.stat().st_size)[:8]

    def quality(results: list[Path]) -> float:
        values = []
        for file, result in zip(files, results):
            with tempfile.TemporaryDirectory() as unpacked:
                shutil.copy(result, f"{unpacked}/it.ktx2")
                subprocess.run("basisu -unpack -no_ktx it.ktx2".split(), cwd=unpacked, check=True, capture_output=True)
                values.append(decibels(Image.open(file), Image.open(next(Path(unpacked).glob("*_rgb_BC7*")))))
        return float(np.mean(values))

    for kind, flags in ("etc1s", []), ("uastc", ["-uastc", "-uastc_level", "1", "-ktx2_no_zstandard"]):
        start = cpu_seconds()
        cooked = cook(baler, work, files, f'use = "texture"\nmips = false\nrole = "opaque"\nformat = "{kind}"')[1]
        middle, peers = cpu_seconds(), [work / f"{number}.ktx2" for number in range(len(files))]
        for file, peer in zip(files, peers):
            run("basisu", "-ktx2", *flags, file, "-output_file", peer)
        row(f"{kind.upper()}, {len(files)} textures, CPU time", middle - start, "`basisu`", cpu_seconds() - middle, "s")
        row("its size", size(cooked), "the same", size(peers), "B")
        row("its quality", quality(cooked), "the same", quality(peers), "dB")


def sounds(baler: str, work: Path, folder: Path) -> None:
    files = sorted(folder.rglob("*.wav"))
    peers = [work / f"{number}.ogg" for number in range(len(files))]
    for file, peer in zip(files, peers):
        run("oggenc", "-q4", "-o", peer, file)
    row(f"Vorbis, {len(files)} files", size(cook(baler, work, files, 'use = "vorbis"')[1]), "`oggenc -q4`", size(peers), "B")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("baler")
    parts = {"textures": textures, "pngs": pngs, "models": models, "sounds": sounds, "downloads": downloads, "basis": basis}
    for name in parts:
        parser.add_argument(f"--{name}", type=Path, metavar="FOLDER")
    arguments = vars(parser.parse_args())
    print("| Work | Baler | Peer | Peer's figure | Ratio |\n|---|--:|---|--:|--:|")
    with tempfile.TemporaryDirectory() as work:
        for name, measure in parts.items():
            if arguments[name]:
                measure(arguments["baler"], Path(work), arguments[name])


if __name__ == "__main__":
    main()
