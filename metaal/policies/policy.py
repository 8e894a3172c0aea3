"""A learned strategy: a score over the meta-features, and where it came from."""

import hashlib
import json
from collections.abc import Iterator
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, Self

import numpy as np
from pydantic import Field, JsonValue, ValidationError, model_validator

from metaal.arrays import Array, Rows, TaskKind
from metaal.errors import MetaalError
from metaal.features import FEATURE_VERSION, FEATURES
from metaal.policies.reasons import Pick, leanings, reason
from metaal.policies.terms import Record, Term
from metaal.pool import Pool

if TYPE_CHECKING:
    from metaal.features.batch import Batch

FORMAT_VERSION = 1


class Provenance(Record):
    method: str = "untrained"
    datasets: dict[str, str] = Field(default_factory=dict)
    """The name and fingerprint of each dataset that trained the policy or chose its checkpoint."""
    held_out: list[str] = Field(default_factory=list)
    """Those of them that only chose the checkpoint."""
    settings: dict[str, JsonValue] = Field(default_factory=dict)
    episodes: int = 0
    results: dict[str, JsonValue] = Field(default_factory=dict)


class Policy(Record):
    """A strategy that picks the best-scoring candidate, updates the features, and picks again."""

    format: Literal["metaal-policy"] = "metaal-policy"
    version: int = FORMAT_VERSION
    task: TaskKind = "classification"
    feature_version: int = FEATURE_VERSION
    features: list[str] = Field(default_factory=lambda: list(FEATURES))
    provenance: Provenance = Provenance()
    terms: list[Term] = Field(min_length=1, max_length=100)

    @model_validator(mode="after")
    def _reads_our_features(self) -> Self:
        is_current = self.feature_version == FEATURE_VERSION
        expected = [name for name in FEATURES if is_current or name in self.features]
        if self.features != expected or not all(term.reads(len(expected)) for term in self.terms):
            raise ValueError("its terms must read exactly the features of its feature version")
        return self

    def _upgraded(self) -> Self:
        """An older policy gives no weight to the features that came after it."""
        if self.feature_version == FEATURE_VERSION:
            return self
        columns = [list(FEATURES).index(name) for name in self.features]
        terms = [term.moved(columns, len(FEATURES)) for term in self.terms]
        return type(self)(task=self.task, provenance=self.provenance, terms=terms)

    def __call__(self, pool: Pool, n: int, rng: np.random.Generator) -> Rows:
        return np.array([pick.row for pick in self.picks(pool, n, rng)])

    def __repr__(self) -> str:
        return f"<Policy: {self.provenance.method}, {self.provenance.episodes:,} episodes>"

    def __str__(self) -> str:
        return str(self.provenance.results.get("verdict", repr(self)))

    def score(self, features: Array) -> Array:
        """From shape (candidates, features) to one score per candidate; the higher, the sooner asked."""
        scores = np.asarray(sum(term.score(features) for term in self.terms))
        if not np.isfinite(scores).all():
            raise MetaalError("The policy gave a score that is not finite. Train it again.")
        return scores

    def best_slot(self, batch: "Batch") -> int:
        return int(np.where(batch.open, self.score(batch.features), -np.inf).argmax())

    def picks(self, pool: Pool, n: int, rng: np.random.Generator) -> Iterator[Pick]:
        from metaal.features.batch import Batch

        batch = Batch(pool, n, rng)
        for _ in range(n):
            slot = self.best_slot(batch)
            yield Pick.of(batch, slot)
            batch.pick(slot)

    def explain(self, pick: Pick) -> str:
        """What drove the pick, in plain words."""
        return reason(leanings(self.score, pick), self.task)

    def to_json(self) -> str:
        content = self.model_dump(mode="json")
        return json.dumps({"checksum": _checksum(content), **content}, separators=(",", ":")) + "\n"

    def save(self, path: str | PathLike[str]) -> None:
        """Write the policy file. An interruption leaves the old file whole."""
        draft = Path(f"{path}.draft")
        draft.write_text(self.to_json(), encoding="utf-8")
        draft.replace(path)

    @classmethod
    def from_json(cls, text: str | bytes, name: str = "The policy") -> Self:
        try:
            content = json.loads(text)
        except (ValueError, RecursionError) as error:
            raise MetaalError(
                f"{name} is not a policy file, or is cut short: it is not valid JSON. "
                "Use a file that `metaal train` wrote; pickles and zip files are never loaded."
            ) from error
        _check_header(content, name)
        try:
            return cls.model_validate(content)._upgraded()
        except ValidationError as error:
            first = error.errors()[0]
            place = ".".join(map(str, first["loc"])) or "the top"
            raise MetaalError(f"{name} is damaged at {place}: {first['msg']}. Train it again.") from error


def _check_header(content: Any, name: str) -> None:
    """Takes the checksum out of `content`."""
    if not isinstance(content, dict) or content.get("format") != "metaal-policy":
        raise MetaalError(f"{name} is JSON, but not a metaal policy. Use a file that `metaal train` wrote.")
    for key, ours in (("version", FORMAT_VERSION), ("feature_version", FEATURE_VERSION)):
        if content.get(key) not in range(1, ours + 1):
            raise MetaalError(
                f"{name} has {key.replace('_', ' ')} {content.get(key)!r}, and this metaal reads "
                f"up to {ours}. Upgrade metaal, or train the policy again."
            )
    if content.pop("checksum", None) != _checksum(content):
        raise MetaalError(f"{name} was changed after it was saved. Restore the file, or train it again.")


def _checksum(content: dict[str, Any]) -> str:
    """Of the content, not the bytes, so that other line ends or indentation do no harm."""
    return hashlib.sha256(json.dumps(content, sort_keys=True).encode()).hexdigest()
