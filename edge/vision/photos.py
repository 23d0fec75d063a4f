"""The one place that decodes photos and lists folders of them."""

import os
import warnings
from pathlib import Path
from typing import IO

import cv2
import numpy as np
from PIL import Image, ImageOps, UnidentifiedImageError
from pillow_heif import register_heif_opener

from edge.arrays import Picture
from edge.errors import InputError

MAX_PIXELS = 120_000_000
MAX_FILE_BYTES = 256 << 20  # bytes
MAX_SIDE = 1600  # a face that the locator can see keeps all the detail that is used
_FORMATS = ["JPEG", "PNG", "HEIF", "WEBP", "GIF", "BMP", "TIFF", "PPM", "AVIF"]
_SYSTEM_FILES = {"thumbs.db", "desktop.ini", "__macosx"}

register_heif_opener()
warnings.filterwarnings("ignore", module="PIL")  # odd metadata does not spoil a photo
Image.MAX_IMAGE_PIXELS = None  # MAX_PIXELS is checked instead, with a plainer message


def read_photo(path: Path) -> Picture:
    """Gives the photo upright, and shrunk if it is large."""
    return read_photo_and_scale(path)[0]


def read_photo_and_scale(path: Path) -> tuple[Picture, float]:
    """Gives the photo, and how many of the file's pixels one of its pixels spans."""
    try:
        if path.exists() and not (path.is_file() or path.is_dir()):  # a pipe could wait for ever
            raise InputError("not a file")
        with path.open("rb") as file:
            return decode_photo(file)
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from None
    except InputError as error:
        raise InputError(f"{path}: {error}") from None


def decode_photo(file: IO[bytes]) -> tuple[Picture, float]:
    if file.seek(0, os.SEEK_END) > MAX_FILE_BYTES:
        raise InputError(f"larger than {MAX_FILE_BYTES >> 20} MB")
    try:
        with Image.open(file, formats=_FORMATS) as image:
            if image.width * image.height > MAX_PIXELS:
                raise InputError(f"larger than {MAX_PIXELS // 10**6} megapixels")
            longest = max(image.size)
            image.draft(None, (image.width * MAX_SIDE // longest + 1,) * 2)
            if image.mode in ("L", "RGB", "CMYK"):  # before any copy is made of it
                image.thumbnail((MAX_SIDE, MAX_SIDE), reducing_gap=1)
            image.getexif()  # it is cached; left in `info`, odd metadata fails to be rewritten
            image.info = {key: image.info[key] for key in image.info.keys() & {"transparency"}}
            ImageOps.exif_transpose(image, in_place=True)
            upright = _as_rgb(image)
            upright.thumbnail((MAX_SIDE, MAX_SIDE))
            packed = upright.tobytes("raw", "RGBX")  # as Pillow holds them, which is quickest
    except InputError:
        raise
    except UnidentifiedImageError:
        raise InputError("not an image") from None
    except MemoryError:
        raise InputError("too large for the memory that is free; shrink it first") from None
    except Exception as error:  # a decoder that meets a damaged file may raise anything
        cause = getattr(error, "strerror", None) or "damaged image; save or send it again"
        raise InputError(cause) from None
    pixels = np.frombuffer(packed, np.uint8).reshape(upright.height, upright.width, 4)
    return cv2.cvtColor(pixels, cv2.COLOR_RGBA2BGR), longest / max(upright.size)


def _as_rgb(image: Image.Image) -> Image.Image:
    if image.mode.startswith("I"):  # 16-bit grey, which Pillow would clip rather than scale
        image = Image.fromarray((np.asarray(image) >> 8).astype(np.uint8))
    if image.has_transparency_data:
        image = Image.alpha_composite(Image.new("RGBA", image.size, "white"), image.convert("RGBA"))
    return image if image.mode == "RGB" else image.convert("RGB")


def entries(folder: Path) -> list[Path]:
    """Lists what a person put in `folder`, by name, without what their file manager added."""
    try:
        paths = sorted(folder.iterdir())
    except OSError as error:
        raise InputError(f"{folder}: {error.strerror}") from None
    return [p for p in paths if not p.name.startswith(".") and p.name.lower() not in _SYSTEM_FILES]


def files_under(folder: Path) -> list[Path]:
    return [
        file
        for path in entries(folder)
        for file in (files_under(path) if path.is_dir() else [path])
    ]


def people_in(folder: Path) -> dict[str, list[Path]]:
    """Gives each sub-folder's name and its files. Empty sub-folders are left out."""
    people = {path.name: files_under(path) for path in entries(folder) if path.is_dir()}
    if not any(people.values()):
        raise InputError(f"{folder}: no photos in sub-folders; make one sub-folder for each person")
    return {name: files for name, files in people.items() if files}
