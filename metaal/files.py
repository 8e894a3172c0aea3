"""Writing a file so that an interruption leaves it as it was, or whole."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from os import PathLike
from pathlib import Path


@contextmanager
def atomic_write(path: str | PathLike[str]) -> Iterator[Path]:
    """Yields a draft to write, which takes the place of `path` if the block succeeds.

    The draft lies beside `path` and has its suffix. Its name is always the same, so the next write
    clears away what a killed one left.
    """
    final = Path(path).resolve()
    draft = final.with_name(f".metaal-draft.{final.name}")
    draft.unlink(missing_ok=True)
    try:
        yield draft
        with draft.open("rb+") as written:
            os.fsync(written.fileno())
        if final.exists():
            shutil.copymode(final, draft)
        draft.replace(final)
    finally:
        draft.unlink(missing_ok=True)
