"""The columns that metaal adds to the user's rows."""

from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from metaal.errors import MetaalError
from metaal.project.settings import free_heading
from metaal.tables.exports import PROBABILITY

if TYPE_CHECKING:
    from metaal.data import Data
    from metaal.predictor import Predictor
    from metaal.targets import Target

FORMATS_WITH_LISTS = [".parquet", ".jsonl"]


def label_cells(labels: Sequence[Any], spell: Callable[[Any], str] | None = None) -> Any:
    """Classes as text and numbers as numbers. Tags and spans stay lists, unless `spell` is given."""
    if spell:
        labels = [spell(label) if isinstance(label, list) else label for label in labels]
    are_texts = all(isinstance(label, str | None) for label in labels)
    return pd.Series(labels, dtype="string" if are_texts else None).array


def list_spelling(out: Path | None, target: "Target") -> Callable[[Any], str] | None:
    """How a label that is a list goes into the file `out`, if its cells can't hold one."""
    return None if out is None or out.suffix.lower() in FORMATS_WITH_LISTS else target.format


def with_predictions(frame: pd.DataFrame, predicted: Any, confidence: Sequence[float | None]) -> pd.DataFrame:
    added = {"predicted": predicted, "confidence": np.array(confidence, float).round(4)}
    return with_columns(frame, {free_heading(name, frame): cells for name, cells in added.items()})


def with_columns(frame: pd.DataFrame, columns: Mapping[str, Any]) -> pd.DataFrame:
    """They go last, in the place of any of the same name."""
    kept = frame.drop(columns=list(columns), errors="ignore")
    return pd.concat([kept, pd.DataFrame(dict(columns), frame.index)], axis=1)


def probability_columns(predictor: "Predictor", data: "Data") -> dict[str, Any]:
    proba = predictor.predict_proba(data)
    if not isinstance(proba, np.ndarray) or proba.ndim != 2:
        raise MetaalError(
            "In this task a row has no one probability for each class. Leave out --probabilities."
        )
    rounded = proba.astype(float).round(6)
    return {f"{PROBABILITY}{name}": rounded[:, column] for column, name in enumerate(predictor.classes)}
