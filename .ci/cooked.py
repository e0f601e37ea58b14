"""Decodes the cooked sample with other people's decoders: cooked.py SOURCES FOLDER_OF_EXTRACTED_TARGETS."""

import struct
import subprocess
import sys
import wave
from pathlib import Path

import numpy as np
import texture2ddecoder
from numpy.typing import NDArray
from PIL import Image

Pixels = NDArray[np.float64]
LEAST_PSNR = {"desktop": 35, "mobile": 35, "webp": 30}
LEAST_SOUND_RATIO = 20


def pixels(path: Path) -> Pixels:
    return np.asarray(Image.open(path).convert("RGBA"), float)


def level(path: Path, number: int) -> Pixels:
    data = path.read_bytes()
    if data.startswith(b"RIFF"):
        return pixels(path)
    vk_format, _, width, height = struct.unpack_from("<4I", data, 12)
    start, length = struct.unpack_from("<QQ", data, 80 + 24 * number)
    blocks, width, height = data[start : start + length], width >> number, height >> number
    if vk_format in (145, 146):
        decoded = texture2ddecoder.decode_bc7(blocks, width, height)
    else:
        decoded = texture2ddecoder.decode_astc(blocks, width, height, 4, 4)
    return np.frombuffer(decoded, np.uint8).reshape(height, width, 4)[..., [2, 1, 0, 3]].astype(float)


def check_pixels(sources: Path, cooked: Path, *names: str) -> None:
    for name in names:
        assert (cooked / name).read_bytes() != (sources / name).read_bytes(), f"{cooked / name} is not cooked"
        error = np.mean((pixels(sources / name) - level(cooked / name, 0)) ** 2)
        assert error < 255**2 / 10 ** (LEAST_PSNR[cooked.name] / 10), f"{cooked / name}: a mean squared error of {error:.1f}"


def check_leaf(sources: Path, cooked: Path) -> None:
    # The source is black where it is clear, which filtering would draw into the leaf's edge.
    source = pixels(sources / "leaf.png")
    darkest = source[source[..., 3] > 0][:, :3].sum(axis=1).min()
    for number in range(4):
        leaf = level(cooked / "leaf.png", number)
        neighbours = [np.roll(leaf[..., 3] > 8, (down, right), (0, 1)) for down in (-1, 0, 1) for right in (-1, 0, 1)]
        filtered = leaf[np.any(neighbours, axis=0)]
        assert filtered[:, :3].sum(axis=1).min() > 0.8 * darkest, f"{cooked}: level {number} of the leaf has a dark fringe"
    assert np.abs(level(cooked / "leaf.png", 0) - source)[..., 3].mean() < 2, f"{cooked}: the leaf's alpha differs"


def check_sound(source: Path, cooked: Path) -> None:
    with wave.open(str(source)) as sound:
        wanted = np.frombuffer(sound.readframes(sound.getnframes()), "<i2").astype(float)
    decoded = np.frombuffer(subprocess.check_output(["oggdec", "-Q", "-R", "-o", "-", cooked]), "<i2")
    assert len(decoded) == len(wanted), f"{cooked}: {len(decoded)} samples, not {len(wanted)}"
    ratio = 10 * np.log10(np.sum(wanted**2) / np.sum((wanted - decoded) ** 2))
    assert ratio > LEAST_SOUND_RATIO, f"{cooked}: {ratio:.1f} dB"


def main(sources: Path, targets: Path) -> None:
    check_pixels(sources, targets / "desktop", "wood.png", "bumps.png", "stone.jpg", "moss.tga")
    # The model's images are Basis here, which three.js decodes in `.ci/web`.
    check_pixels(sources, targets / "mobile", "stone.jpg", "moss.tga")
    check_pixels(sources, targets / "webp", "bumps.png", "stone.jpg", "moss.tga")
    check_leaf(sources, targets / "desktop")
    check_leaf(sources, targets / "mobile")
    for source in sources.glob("*.png"):
        assert (pixels(source) == pixels(targets / "web" / source.name)).all(), f"{source.name} has lost a pixel"
    check_sound(sources / "beep.wav", targets / "web/beep.wav")


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
