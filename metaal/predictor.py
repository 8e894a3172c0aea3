"""The one fitted object that predicts, is audited and is saved."""

from dataclasses import dataclass, field, replace
from os import PathLike
from pathlib import Path
from typing import Any, Self

import numpy as np

from metaal import storage
from metaal.arrays import Array
from metaal.data import Data, Layout
from metaal.errors import MetaalError
from metaal.files import atomic_write
from metaal.learners import Model
from metaal.learners.classes import class_array
from metaal.targets import Target, target_named

FORMAT, FORMAT_VERSION = "metaal-model", 1


@storage.storable("predictor")
@dataclass(eq=False, repr=False)
class Predictor:
    """A fitted encoder and learner with their classes: a scikit-learn-style estimator of raw rows.

    The learner's own fitted attributes, such as `coef_`, can be read from it too.
    """

    task: str
    layout: Layout
    model: Model
    classes: list[Any]
    quality: dict[str, Any] = field(default_factory=dict)
    """What a project's audit measured when the model was saved. Empty for a `Loop`, which has no audit."""

    @property
    def target(self) -> Target:
        return target_named(self.task)

    @property
    def classes_(self) -> Array:
        return class_array(self.classes)

    @property
    def estimator(self) -> Any:
        """The fitted learner, which takes encoded rows."""
        return self.model.estimator

    def predict(self, X: Any) -> Array:
        """A label for each row of X."""
        return self.target.decode(self.predict_encoded(X), self.classes)

    def predict_proba(self, X: Any) -> Any:
        """Probabilities for each row of X, with one column for each of `classes_`."""
        return self.target.predict_proba(self.model, self._read(X))

    def predict_encoded(self, X: Any) -> Array:
        data = self._read(X)
        if not len(data):
            return self.target.encode([], self.classes)
        return self.target.predict(self.model, data, self.classes)

    def score(self, X: Any, y: Any) -> float:
        """The task's default reward: for classes, the accuracy."""
        labels = self.target.check(y)
        classes = list(dict.fromkeys([*self.classes, *self.target.classes_among(labels)]))
        predicted = self.target.recode(self.predict_encoded(X), self.classes, classes)
        reward = next(iter(self.target.rewards.values()))
        return reward(self.target.encode(labels, classes), predicted)

    def fit(self, X: Any = None, y: Any = None) -> Self:
        """Changes nothing, as with scikit-learn's `FrozenEstimator`."""
        return self

    def to_bytes(self) -> bytes:
        from metaal.learners.plain import as_plain_data

        try:
            model = replace(self.model.standalone, estimator=as_plain_data(self.model.estimator))
            content = storage.dumps(replace(self, model=model))
        except storage.NotStorableError as error:
            raise storage.NotStorableError(
                f"{error} Use the learner `auto`, which can. Or take the labels (`metaal export`, or "
                "`loop.answers`), fit your estimator to them, and save it as its own library advises."
            ) from error
        # The version is read before any object is built, so it stands outside them.
        header = {"format": FORMAT, "version": FORMAT_VERSION}
        return storage.dumps(header | {"predictor": np.frombuffer(content, np.uint8)})

    @classmethod
    def from_bytes(cls, stored: bytes, name: str = "The saved model") -> "Predictor":
        file = storage.loads(stored, name)
        if not isinstance(file, dict) or file.get("format") != FORMAT:
            raise MetaalError(f"{name} is not a saved model. Make one with `metaal export --model`.")
        if file.get("version") not in range(1, FORMAT_VERSION + 1):
            raise MetaalError(
                f"{name} has version {file.get('version')!r}, and this metaal reads up to "
                f"{FORMAT_VERSION}. Upgrade metaal."
            )
        predictor = storage.loads(np.asarray(file.get("predictor")).tobytes(), name)
        if not isinstance(predictor, cls):
            raise MetaalError(f"{name} is damaged: it holds no model. Make it again.")
        return predictor

    def save(self, path: str | PathLike[str], *, overwrite: bool = False) -> None:
        """Write the model file. Only a saved model is replaced, unless `overwrite` is true."""
        if Path(path).exists() and not overwrite and not is_saved_model(path):
            raise MetaalError(
                f"{path} exists, and is not a saved model. Choose another name, or allow it to be "
                "replaced with `overwrite=True` (--overwrite)."
            )
        content = self.to_bytes()
        with atomic_write(path) as draft:
            draft.write_bytes(content)

    def _read(self, X: Any) -> Data:
        return X if isinstance(X, Data) else Data(X, like=self.layout)

    def __getattr__(self, name: str) -> Any:
        if name.endswith("_") and not name.startswith("_"):
            return getattr(self.estimator, name)
        raise AttributeError(f"A Predictor has no attribute {name!r}. The learner is its `estimator`.")

    def __repr__(self) -> str:
        return f"<Predictor: {self.task}, {type(self.estimator).__name__}>"

    def __sklearn_clone__(self) -> Self:
        return self

    def __sklearn_is_fitted__(self) -> bool:
        return True

    def __sklearn_tags__(self) -> Any:
        from sklearn.utils import Tags, TargetTags

        return Tags(estimator_type=self.target.estimator_type, target_tags=TargetTags(required=False))


def load_model(path: str | PathLike[str]) -> Predictor:
    """Open a file that `save_model` or `metaal export --model` wrote. It runs no code from the file."""
    if not Path(path).is_file():
        raise MetaalError(f"There is no model file at {path}. Make one with `metaal export --model`.")
    if not is_saved_model(path):
        raise MetaalError(
            f"{path} is not a saved model, or is damaged. Make one with `metaal export --model`; "
            "pickles are never loaded."
        )
    return Predictor.from_bytes(Path(path).read_bytes(), str(path))


def is_saved_model(path: str | PathLike[str]) -> bool:
    """Judged by its first bytes, where the format is named."""
    with Path(path).open("rb") as file:
        start = file.read(256)
    return start.startswith(b"PK") and FORMAT.encode() in start
