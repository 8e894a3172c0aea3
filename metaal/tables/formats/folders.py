"""A folder of images or of text files, whose subfolders may be the classes."""

import os
import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import pandas as pd

from metaal.errors import MetaalError
from metaal.names import counted
from metaal.tables.formats.file import MAX_LINE_LENGTH, DataFile
from metaal.tables.images import is_image, open_image

FILES_PER_CHUNK = 256
MOST_FILES_NAMED = 20
UNLABELED = {"", "unlabeled", "unlabelled", "unsup"}
SPLITS = {"train", "training", "test", "testing", "val", "valid", "validation", "dev", "eval"}
CAMERA_OR_DATE = re.compile(r"[1-9]\d\d[A-Z_][A-Z\d_]{4}|DCIM|(19|20)\d\d[-_.]?\d\d[-_.]?\d\d")


def list_files(folder: Path) -> list[Path]:
    """Relative paths in a fixed order, without hidden files or links that lead out of the folder."""
    root = folder.resolve()
    found = (path.relative_to(root) for path in root.rglob("*") if path.is_file())
    return sorted(
        file
        for file in found
        if not any(part.startswith((".", "__MACOSX", "~$")) for part in file.parts)
        and (root / file).resolve().is_relative_to(root)
    )


def folder_chunks(folder: DataFile) -> Iterator[pd.DataFrame]:
    """The columns are `file`, then `image` or `text`, and `label` if there are classes."""
    column, files = _items(folder)
    folder.check_rows(len(files))
    labels = _labels(files, folder)
    unreadable: list[Path] = []
    for start in range(0, len(files), FILES_PER_CHUNK):
        contents = {file: _content(file, folder) for file in files[start : start + FILES_PER_CHUNK]}
        unreadable += [file for file, content in contents.items() if content is None]
        rows = [
            {"file": _printable(file), column: content} | ({"label": labels[file]} if labels else {})
            for file, content in contents.items()
            if content is not None
        ]
        if rows:
            yield pd.DataFrame(rows)
    if len(unreadable) == len(files):
        raise MetaalError(f"No file in {folder} can be read: {_some(unreadable)}. Check that they are whole.")
    if unreadable:
        folder.note(
            f"Left out {counted(len(unreadable), 'file')} as damaged or too large: {_some(unreadable)}."
        )


def _items(folder: DataFile) -> tuple[str, list[Path]]:
    """Images, unless most files are texts: a text file beside each image is its caption or its boxes."""
    files = list_files(folder.path)
    images = [file for file in files if is_image(file)]
    texts = [file for file in files if file.suffix.lower() == ".txt"]
    column, items = ("text", texts) if len(texts) > 2 * len(images) else ("image", images)
    if not items:
        raise MetaalError(
            f"The folder {folder} holds no images and no .txt files. To read tables, name the files."
        )
    if others := sorted(set(files) - set(items)):
        folder.note(f"Left out {counted(len(others), 'file')} that are no {column}s: {_some(others)}.")
    return column, items


def _content(file: Path, folder: DataFile) -> Any:
    """A text, the path of an image that opens, or None."""
    path = folder.path.resolve() / file
    try:
        if is_image(path):
            open_image(path, side=32)
            return path
        if path.stat().st_size < MAX_LINE_LENGTH:
            return "".join(DataFile(path, folder.options).lines()).strip()
    except (MetaalError, OSError, UnicodeError):
        pass
    return None


def _labels(files: Sequence[Path], folder: DataFile) -> dict[Path, str]:
    if folder.options.folder_labels is False:
        return {}
    depth = _class_depth(files)
    labels = {file: _label(file, depth) for file in files}
    classes = sorted(set(labels.values()) - {""})
    is_archive = any(map(CAMERA_OR_DATE.fullmatch, classes))
    if classes and (folder.options.folder_labels or (len(set(labels.values())) > 1 and not is_archive)):
        folder.note(
            "The subfolders are the labels. To read the files without labels, give --no-folder-labels."
        )
        return labels
    if classes:
        folder.note(
            f"The subfolders, such as {classes[0]!r}, are no labels, unless you give --folder-labels."
        )
    return {}


def _class_depth(files: Sequence[Path]) -> int:
    """How many levels of folders only wrap or split the data, as `pets/` and `train/` do."""
    depth, deepest = 0, max(len(file.parts) - 1 for file in files)
    while depth < deepest:
        names = {_folder_at(file, depth).lower() for file in files} - {""}
        is_split = bool(names & SPLITS) and names <= SPLITS | UNLABELED
        is_wrapper = len(names) == 1 and depth + 1 < deepest
        if not is_split and not is_wrapper:
            break
        depth += 1
    return depth


def _label(file: Path, depth: int) -> str:
    is_unlabeled = any(_folder_at(file, level).lower() in UNLABELED for level in range(depth + 1))
    return "" if is_unlabeled else _printable(Path(file.parts[depth]))


def _folder_at(file: Path, depth: int) -> str:
    return file.parts[depth] if depth < len(file.parts) - 1 else ""


def _printable(file: Path) -> str:
    """A file's name may hold bytes that are not UTF-8."""
    return os.fsencode(file.as_posix()).decode(errors="backslashreplace")


def _some(files: Sequence[Path]) -> str:
    rest = len(files) - MOST_FILES_NAMED
    return ", ".join(map(_printable, files[:MOST_FILES_NAMED])) + f" and {rest:,} more" * (rest > 0)
