"""A learned strategy: a score over the meta-features, and where it came from."""

import hashlib
import json
from collections.abc import Iterator, Mapping, Sequence
from os import PathLike
from typing import Any, Literal, Self

import numpy as np
from pydantic import Field, JsonValue, ValidationError, model_validator

from metaal.arrays import Array, Rows, TaskKind
from metaal.errors import MetaalError
from metaal.features import FeatureSet
from metaal.features.batch import Batch
from metaal.features.feature_set import MAX_FEATURES
from metaal.files import atomic_write
from metaal.policies.reasons import Pick, in_words, leanings
from metaal.policies.terms import Linear, Record, Term
from metaal.pool import Pool

FORMAT_VERSION = 1
FEATURE_VERSION = 3
"""From version 3 on, a policy may list any features. None that is built in may go or change its meaning."""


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
    features: list[str] = Field(min_length=1, max_length=MAX_FEATURES)
    """The name of each column that the terms read."""
    provenance: Provenance = Provenance()
    terms: list[Term] = Field(min_length=1, max_length=100)

    @model_validator(mode="after")
    def _terms_read_the_features(self) -> Self:
        are_distinct = len(set(self.features)) == len(self.features)
        if not are_distinct or not all(term.reads(len(self.features)) for term in self.terms):
            raise ValueError("its terms must read exactly the features that it lists, each listed once")
        return self

    @classmethod
    def linear(cls, weights: Mapping[str, float], task: TaskKind = "classification") -> Self:
        return cls(task=task, features=list(weights), terms=[Linear(weights=list(weights.values()))])

    def widened(self, names: Sequence[str]) -> Self:
        """The same scores from the features `names`, and any more that it needs. New ones have no weight."""
        features = list(dict.fromkeys([*names, *self.features]))
        columns = [features.index(name) for name in self.features]
        terms = [term.moved(columns, len(features)) for term in self.terms]
        return type(self)(task=self.task, features=features, provenance=self.provenance, terms=terms)

    def with_terms(self, terms: list[Term]) -> Self:
        return self.model_copy(update={"terms": terms})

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

    def best_slot(self, batch: Batch) -> int:
        return int(np.where(batch.open, self.score(batch.features), -np.inf).argmax())

    def picks(self, pool: Pool, n: int, rng: np.random.Generator) -> Iterator[Pick]:
        batch = Batch(pool, n, rng, self.features)
        for _ in range(n):
            slot = self.best_slot(batch)
            yield Pick.of(batch, slot)
            batch.pick(slot)

    def explain(self, pick: Pick, features: FeatureSet) -> str:
        """What drove the pick, in plain words."""
        reasons = [features.reason(name) for name in self.features]
        return in_words(leanings(self.score, pick, reasons))

    def to_json(self) -> str:
        content = self.model_dump(mode="json")
        return json.dumps({"checksum": _checksum(content), **content}, separators=(",", ":")) + "\n"

    def save(self, path: str | PathLike[str]) -> None:
        """Write the policy file. An interruption leaves the old file whole."""
        with atomic_write(path) as draft:
            draft.write_text(self.to_json(), encoding="utf-8")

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
            return cls.model_validate(content)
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
