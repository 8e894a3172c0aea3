"""Reading and writing people's files, and turning their columns into a matrix."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from metaal.tables.cells import cell_text as cell_text
    from metaal.tables.cells import unguard as unguard
    from metaal.tables.columns import Column as Column
    from metaal.tables.columns import describe as describe
    from metaal.tables.columns import find_id as find_id
    from metaal.tables.encoder import Encoder as Encoder
    from metaal.tables.exports import find_label as find_label
    from metaal.tables.exports import non_features as non_features
    from metaal.tables.featurizers.base import Block as Block
    from metaal.tables.frames import sample_rows as sample_rows
    from metaal.tables.images import image_bytes as image_bytes
    from metaal.tables.images import media_type as media_type
    from metaal.tables.options import ReadOptions as ReadOptions
    from metaal.tables.reading import read_rows as read_rows
    from metaal.tables.source import Source as Source
    from metaal.tables.source import read_chunks as read_chunks
    from metaal.tables.source import read_table as read_table
    from metaal.tables.writing import write_table as write_table

# Names load on first use, so that reading a small file of answers doesn't wait for pandas.
_NAMES = {
    "cells": ["cell_text", "unguard"],
    "columns": ["Column", "describe", "find_id"],
    "encoder": ["Encoder"],
    "frames": ["sample_rows"],
    "featurizers.base": ["Block"],
    "exports": ["find_label", "non_features"],
    "images": ["image_bytes", "media_type"],
    "options": ["ReadOptions"],
    "reading": ["read_rows"],
    "source": ["Source", "read_chunks", "read_table"],
    "writing": ["write_table"],
}
_HOMES = {name: module for module, names in _NAMES.items() for name in names}
__all__ = sorted(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'metaal.tables' has no attribute {name!r}")
    return getattr(import_module(f"metaal.tables.{_HOMES[name]}"), name)
