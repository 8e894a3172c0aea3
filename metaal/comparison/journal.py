"""Finished runs on disk, each under a digest of everything that decided its numbers."""

import json
import sys
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any, TypeAlias

import joblib
import numpy as np
import sklearn

from metaal.comparison.folder import JOURNAL
from metaal.comparison.settings import Protocol

Curve: TypeAlias = dict[str, list[float]]
"""For each measure, its value after each round."""

# Their versions stand for their code. Nothing stands for anyone else's, which may have been edited.
LIBRARIES = {"builtins", "lightgbm", "metaal", "numpy", "scipy", "sklearn"}
NO_PART_OF_A_RUN = {"adapters", "cli", "envs", "project", "training", "web"}


class Journal:
    """Appends a line per run, so that an interruption costs only the runs that were under way."""

    def __init__(self, folder: Path | None) -> None:
        self._path = folder and folder / JOURNAL
        self._curves: dict[str, Curve] = {}
        if self._path:
            self._path.touch()
            for line in self._path.read_bytes().splitlines():
                with suppress(ValueError, TypeError):  # A line that was cut short is a run to repeat.
                    self._curves.update(json.loads(line))

    def get(self, key: str | None) -> Curve | None:
        return self._curves.get(key) if key else None

    def add(self, key: str | None, curve: Curve) -> None:
        if self._path and key:
            with self._path.open("a", encoding="utf-8") as file:
                # The line break goes first, to close a line that was cut short.
                file.write("\n" + json.dumps({key: curve}))


def protocol_digest(protocol: Protocol) -> str | None:
    """Of the settings, the libraries' versions and metaal's code. None if the user's own code takes part."""
    job, axis = protocol.job, protocol.axis
    settings = vars(protocol) | {
        "job": [job.name, repr(job.objective.classes), job.features.names],
        "axis": [axis.column, axis.end],
        "measures": [measure.metric for measure in protocol.measures],
    }
    return digest([settings, _source_digest(), sklearn.__version__, np.__version__])


def _source_digest() -> str:
    """Of metaal's own files, since a clone changes without a new version number."""
    package = Path(__file__).parents[1]
    files = sorted(package.rglob("*.py"))
    sources = [file for file in files if file.relative_to(package).parts[0] not in NO_PART_OF_A_RUN]
    return str(joblib.hash([file.read_bytes() for file in sources]))


def digest(thing: Any) -> str | None:
    """A hash of settings or an estimator, or None if the user's own code is part of it."""
    packages = _packages(thing)
    if not packages <= LIBRARIES:
        return None
    versions = [getattr(sys.modules[name], "__version__", "") for name in sorted(packages)]
    return str(joblib.hash((thing, versions), hash_name="sha1"))


def _packages(thing: Any) -> set[str]:
    """The packages whose code `thing` and its parameters run."""
    if isinstance(thing, partial):
        return _packages([thing.func, thing.args, thing.keywords])
    packages = {(getattr(thing, "__module__", None) or type(thing).__module__).partition(".")[0]}
    if hasattr(thing, "get_params") and not isinstance(thing, type):
        parts = list(thing.get_params(deep=False).values())
    elif isinstance(thing, dict):
        parts = list(thing.values())
    else:
        parts = list(thing) if isinstance(thing, list | tuple) else []
    return packages.union(*map(_packages, parts))
