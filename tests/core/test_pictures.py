import struct
import zlib

import cv2
import numpy as np
import pytest
from paintover import PaintoverError
from paintover.cli.main import app
from paintover.styles.style import read_reference
from PIL import Image
from typer.testing import CliRunner

RGB = cv2.resize(np.random.default_rng(0).integers(0, 256, (5, 7, 3), np.uint8), (42, 30))


def png_of_zeros(path, width, height):
    """One bit a pixel, so that a vast picture is a small file."""

    def chunk(kind, data):
        return struct.pack(">I", len(data)) + kind + data + struct.pack(">I", zlib.crc32(kind + data))

    header, rows = struct.pack(">IIBBBBB", width, height, 1, 0, 0, 0, 0), bytes(height * (1 + (width + 7) // 8))
    chunks = chunk(b"IHDR", header), chunk(b"IDAT", zlib.compress(rows, 1)), chunk(b"IEND", b"")
    path.write_bytes(b"\x89PNG\r\n\x1a\n" + b"".join(chunks))


@pytest.mark.parametrize(
    ("mode", "suffix"),
    [("RGB", "png"), ("RGB", "jpg"), ("RGB", "webp"), ("RGB", "tif"), ("RGB", "bmp"), ("RGBA", "png"), ("L", "png"),
     ("L", "jpg"), ("LA", "png"), ("P", "png"), ("P", "gif"), ("1", "png"), ("CMYK", "jpg")],
)  # fmt: skip
def test_an_opaque_reference_has_the_pixels_that_opencv_reads(tmp_path, mode, suffix):
    Image.fromarray(RGB).convert(mode).save(path := tmp_path / f"a.{suffix}")
    expected = cv2.imread(str(path), cv2.IMREAD_COLOR_RGB)
    np.testing.assert_allclose(read_reference(path).astype(int), expected, atol=1 if mode == "CMYK" else 0)


@pytest.mark.parametrize("eight", [RGB, np.repeat(RGB[..., :1], 3, axis=2)], ids=["colour", "grey"])
def test_sixteen_bits_are_scaled(tmp_path, eight):
    sixteen = eight[..., ::-1].astype(np.uint16) * 257
    cv2.imwrite(str(tmp_path / "a.png"), sixteen if eight is RGB else sixteen[..., 0])
    np.testing.assert_array_equal(read_reference(tmp_path / "a.png"), eight)


def test_a_photograph_is_turned_upright(tmp_path):
    exif = Image.Exif()
    exif[274] = 6
    Image.fromarray(np.rot90(RGB)).save(tmp_path / "a.jpg", exif=exif, quality=100, subsampling=0)
    np.testing.assert_allclose(read_reference(tmp_path / "a.jpg").astype(int), RGB, atol=5)


@pytest.mark.parametrize("hidden", [(0, 0, 0), (0, 255, 0)])
def test_hidden_pixels_change_nothing(tmp_path, hidden):
    pixels = np.array([[(200, 100, 0, 255), (50, 250, 150, 51), (*hidden, 0)]], np.uint8)
    Image.fromarray(pixels).save(tmp_path / "alpha.png")
    assert read_reference(tmp_path / "alpha.png").tolist() == [[[200, 100, 0], [150, 150, 50], [175, 125, 25]]]

    indexed = Image.fromarray(np.array([[0, 1]], np.uint8))
    indexed.putpalette([200, 100, 0, *hidden])
    indexed.save(tmp_path / "indexed.png", transparency=1)
    assert read_reference(tmp_path / "indexed.png").tolist() == [[[200, 100, 0]] * 2]


def cut_short(path):
    Image.fromarray(RGB).save(path)
    path.write_bytes(path.read_bytes()[:300])


@pytest.mark.parametrize(
    ("write", "message"),
    [
        (lambda path: png_of_zeros(path, 16_385, 2), "is 16385x2.*16,384 pixels a side.*Scale it down"),
        (lambda path: png_of_zeros(path, 12_000, 11_000), "is 12000x11000.*128 million"),
        (lambda path: path.write_text("words"), "not a picture"),
        (lambda path: Image.new("RGBA", (4, 4), (9, 9, 9, 0)).save(path), "wholly transparent"),
        (cut_short, "truncated.*export it again"),
    ],
)
def test_the_styles_command_refuses_a_reference_that_cannot_be_used(tmp_path, write, message):
    write(tmp_path / "art.png")
    (tmp_path / "mine.toml").write_text('reference = "art.png"')
    with pytest.raises(PaintoverError, match=f"art.png.*{message}"):
        CliRunner().invoke(app, ["styles", str(tmp_path / "mine.toml")], catch_exceptions=False)


def test_the_size_is_refused_from_the_header_alone(tmp_path):
    png_of_zeros(path := tmp_path / "a.png", 30_000, 8)
    path.write_bytes(path.read_bytes()[:45])
    with pytest.raises(PaintoverError, match="is 30000x8"):
        read_reference(path)
