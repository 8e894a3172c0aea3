"""Finding and opening images. A cell is an image if it holds a `Path`, a file's bytes or a PIL image."""

import io
import re
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from PIL import Image, ImageOps

from metaal.arrays import Array
from metaal.errors import MetaalError
from metaal.tables.cells import cell_text

if TYPE_CHECKING:
    from pandas import Series

FORMATS = {
    "PNG": [".png"],
    "JPEG": [".jpg", ".jpeg", ".jpe", ".jfif"],
    "GIF": [".gif"],
    "BMP": [".bmp"],
    "TIFF": [".tif", ".tiff"],
    "WEBP": [".webp"],
    "AVIF": [".avif"],
    "HEIF": [".heic", ".heif"],
}
IMAGE_SUFFIXES = {suffix for suffixes in FORMATS.values() for suffix in suffixes}
SIGNATURE = re.compile(
    rb"\x89PNG|\xff\xd8\xff|GIF8|BM....\0{4}|II[*+]\0|MM\0[*+]|RIFF....WEBP|....ftyp(avi|he|mif|msf)",
    re.DOTALL,
)
LONGEST_DIGEST = 32
"""Bytes of a UUID or a hash, which now and then starts like an image by chance."""
MAX_PIXELS = 120_000_000
STORED_SIDE = 1024
ORIENTATION_TAG = 0x0112


def is_image(cell: Any) -> bool:
    if isinstance(cell, Path):
        return cell.suffix.lower() in IMAGE_SUFFIXES
    if isinstance(cell, bytes):
        return len(cell) > LONGEST_DIGEST and SIGNATURE.match(cell) is not None
    return isinstance(cell, Image.Image)


def holds_images(cells: "Series") -> bool:
    return cells.dtype == object and any(map(is_image, cells.to_numpy()))


def open_image(cell: Any, side: int, name: object = "An image") -> Image.Image:
    """Upright, in RGB or gray, on white where it was transparent, and at most `side` pixels a side."""
    name = cell if isinstance(cell, Path) else name
    try:
        with cell.copy() if isinstance(cell, Image.Image) else _open(cell) as image:
            if image.width * image.height > MAX_PIXELS:
                raise Image.DecompressionBombError
            image.draft(None, (side, side))
            upright = _opaque(ImageOps.exif_transpose(image))
    except Image.DecompressionBombError as error:
        raise MetaalError(f"{name} is over the limit of {MAX_PIXELS:,} pixels. Scale it down.") from error
    except (OSError, ValueError, SyntaxError, EOFError, RuntimeError) as error:
        raise MetaalError(
            f"{name} is damaged, or is not in one of the formats {', '.join(FORMATS)}. Replace or remove it."
        ) from error
    upright.thumbnail((side, side))
    return upright


def open_images(cells: "Series", side: int) -> Iterator[Image.Image]:
    """Each cell's image, or a gray one for a gap."""
    for row, cell in zip(cells.index, cells.array, strict=True):
        if is_image(cell):
            yield open_image(cell, side, f"The image in row {row}, column {cells.name!r}")
        elif cell_text(cell):
            raise MetaalError(
                f"Row {row}, column {cells.name!r} holds no image. Give one, or leave it empty."
            )
        else:
            yield Image.new("L", (side, side), "gray")


def image_bytes(cell: Any) -> bytes:
    """A PNG or JPEG that any browser shows. A small file in either format comes back byte for byte."""
    image, as_photo = open_image(cell, STORED_SIDE), False
    if not isinstance(cell, Image.Image):
        with _open(cell) as original:
            unchanged = original.size == image.size and original.getexif().get(ORIENTATION_TAG, 1) == 1
            if unchanged and original.format in ("PNG", "JPEG") and original.mode in ("RGB", "L"):
                return cell.read_bytes() if isinstance(cell, Path) else cell
            as_photo = original.format in ("JPEG", "MPO", "HEIF", "AVIF")
    return _saved(image, "JPEG" if as_photo else "PNG")


def media_type(data: bytes) -> str:
    """The media type of what `image_bytes` gave."""
    return "image/png" if data.startswith(b"\x89PNG") else "image/jpeg"


def pixels_as_png(images: Array, rows: slice) -> list[bytes]:
    """Takes gray or color images, with channels first or last, and values in any range."""
    block = images[rows]
    if block.ndim == 4 and block.shape[3] not in (1, 3, 4):
        block = np.moveaxis(block, 1, 3)
    if (
        block.shape[3:] not in ((), (1,), (3,), (4,))
        or block.dtype.kind not in "biuf"
        or 0 in block.shape[1:]
    ):
        raise MetaalError(
            f"An array of shape {images.shape} is neither a table nor images. "
            "Give (rows, columns), (images, height, width) or (images, height, width, 3)."
        )
    if block.dtype != np.uint8 and len(block):
        sample = images[:: max(1, len(images) // 1000)].astype(float)
        low, high = np.nanmin(sample), np.nanmax(sample)
        block = (np.nan_to_num((block - low) / (high - low or 1)).clip(0, 1) * 255).round().astype(np.uint8)
    return [
        _saved(Image.fromarray(pixels), "PNG")
        for pixels in (block[..., 0] if block.shape[3:] == (1,) else block)
    ]


def _open(cell: Path | bytes) -> Image.Image:
    _register_heif()
    return Image.open(io.BytesIO(cell) if isinstance(cell, bytes) else cell, formats=list(FORMATS))


@cache
def _register_heif() -> None:
    from pillow_heif import register_heif_opener

    register_heif_opener()


def _opaque(image: Image.Image) -> Image.Image:
    if image.mode.startswith(("I", "F")):  # Pillow would clip deep gray values, such as a scan's, to white
        deep = np.nan_to_num(np.asarray(image, np.float32))
        return Image.fromarray(((deep - deep.min()) * (255 / (np.ptp(deep) or 1))).round().astype(np.uint8))
    if image.has_transparency_data:
        image = Image.alpha_composite(Image.new("RGBA", image.size, "white"), image.convert("RGBA"))
    return image if image.mode in ("L", "RGB") else image.convert("RGB")


def _saved(image: Image.Image, format: str) -> bytes:
    buffer = io.BytesIO()
    image.save(buffer, format, quality=90, compress_level=3)
    return buffer.getvalue()
