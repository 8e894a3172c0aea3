"""torch networks as learners, with Monte Carlo dropout. No other learner imports torch."""

import copy
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, Self

import numpy as np
import torch
from scipy import sparse
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import check_array
from sklearn.utils.metaestimators import available_if
from torch import nn

from metaal.arrays import Array, Matrix, column_scales
from metaal.errors import MetaalError

DROPOUTS = (nn.Dropout, nn.Dropout1d, nn.Dropout2d, nn.Dropout3d, nn.AlphaDropout, nn.FeatureAlphaDropout)
ROWS_AT_ONCE = 1024


class TorchClassifier(ClassifierMixin, BaseEstimator):
    """Trains a network that gives one logit per class, with Adam on the cross-entropy.

    Args:
        module: An `nn.Module`, of which each fit trains a fresh copy, or a function from the numbers of
            columns and classes to one. The default is an MLP with dropout, on scaled columns.
        input_shape: The shape of one row as the module takes it, such as (1, 28, 28). The default is flat.
        epochs: Passes over the labels. Few labels get more, to make at least `min_steps` steps.
        passes: Dropout passes for `mc_entropy`, `bald` and `committee`.
        device: The default is "cuda" where there is a GPU, else "cpu".
    """

    def __init__(
        self,
        module: nn.Module | Callable[[int, int], nn.Module] | None = None,
        *,
        input_shape: tuple[int, ...] = (-1,),
        epochs: int = 20,
        min_steps: int = 100,
        batch_size: int = 128,
        learning_rate: float = 3e-3,
        passes: int = 20,
        device: str | None = None,
        random_state: int = 0,
    ) -> None:
        self.module, self.input_shape, self.epochs, self.min_steps = module, input_shape, epochs, min_steps
        self.batch_size, self.learning_rate, self.passes = batch_size, learning_rate, passes
        self.device, self.random_state = device, random_state

    def fit(self, X: Any, y: Any) -> Self:
        X = _checked(X)
        self.classes_, numbers = np.unique(y, return_inverse=True)
        self.device_ = torch.device(self.device or ("cuda" if torch.cuda.is_available() else "cpu"))
        with self._seeded(self.random_state):
            self.module_ = self._new_module(X).to(self.device_).train()
            optimizer = torch.optim.Adam(self.module_.parameters(), self.learning_rate, fused=True)
            for batch in self._batches(len(numbers)):
                optimizer.zero_grad()
                targets = torch.as_tensor(numbers[batch], device=self.device_)
                nn.functional.cross_entropy(self._logits(X[batch]), targets).backward()
                optimizer.step()
        self.module_.eval()
        return self

    def predict(self, X: Any) -> Array:
        return self.classes_[self.predict_proba(X).argmax(1)]

    def predict_proba(self, X: Any) -> Array:
        """With dropout off."""
        return _in_pieces(lambda part: self._logits(part).softmax(1), _checked(X))

    @available_if(lambda self: self._layers(DROPOUTS))
    def sample_proba(self, X: Any, seed: int) -> Iterator[Array]:
        """The probabilities from each of `passes` passes with dropout on."""
        for number in range(self.passes):
            with self._seeded(seed + number), self._dropping():
                proba = self.predict_proba(X)
            yield proba

    @available_if(lambda self: self._layers(nn.Linear))
    def embed(self, X: Any) -> Array:
        """What the last linear layer takes in."""
        seen: list[torch.Tensor] = []

        def last_inputs(part: Matrix) -> torch.Tensor:
            self._logits(part)
            return seen.pop().flatten(1)

        with self._layers(nn.Linear)[-1].register_forward_pre_hook(lambda _, inputs: seen.append(inputs[0])):
            return _in_pieces(last_inputs, _checked(X))

    def _new_module(self, X: Matrix) -> nn.Module:
        if self.module is None:
            return _dropout_mlp(X, len(self.classes_))
        if isinstance(self.module, nn.Module):
            return copy.deepcopy(self.module)
        return self.module(X.shape[1], len(self.classes_))

    def _batches(self, n_rows: int) -> Iterator[Array]:
        """Of even sizes, because batch normalization fails on a last batch of one row."""
        per_epoch, rng = -(-n_rows // self.batch_size), np.random.default_rng(self.random_state)
        for _ in range(max(self.epochs, -(-self.min_steps // per_epoch))):
            yield from np.array_split(rng.permutation(n_rows), per_epoch)

    def _logits(self, X: Matrix) -> torch.Tensor:
        rows = torch.tensor(X.toarray() if sparse.issparse(X) else X, device=self.device_)
        logits = self.module_(rows.reshape(len(rows), *self.input_shape))
        if logits.ndim != 2 or logits.shape[1] < len(self.classes_):
            raise MetaalError(
                f"The module gives an output of shape {tuple(logits.shape[1:])} per row, but there are "
                f"{len(self.classes_)} classes. It needs at least one logit for each."
            )
        return logits[:, : len(self.classes_)]

    def _layers(self, kinds: Any) -> list[nn.Module]:
        return [layer for layer in self.module_.modules() if isinstance(layer, kinds)]

    @contextmanager
    def _seeded(self, seed: int) -> Iterator[None]:
        """Leaves torch's global generators as they were."""
        with torch.random.fork_rng(range(torch.cuda.device_count())):
            torch.manual_seed(seed)
            yield

    @contextmanager
    def _dropping(self) -> Iterator[None]:
        """Only dropout: batch normalization keeps its trained statistics."""
        for layer in self._layers(DROPOUTS):
            layer.train()
        try:
            yield
        finally:
            self.module_.eval()


class _Scaler(nn.Module):
    """Centers the columns, evens out mixed units, and brings the mean variance to 1."""

    def __init__(self, sample: Array) -> None:
        super().__init__()
        scales = column_scales(sample)
        self.center = nn.Parameter(torch.tensor(sample.mean(0)), requires_grad=False)
        scales = scales * (np.sqrt((sample / scales).var(0).mean()) or 1)
        self.scales = nn.Parameter(torch.tensor(scales), requires_grad=False)

    def forward(self, rows: torch.Tensor) -> torch.Tensor:
        return (rows - self.center) / self.scales


def _dropout_mlp(X: Matrix, n_classes: int) -> nn.Module:
    return nn.Sequential(
        nn.Identity() if sparse.issparse(X) else _Scaler(X),
        *(nn.Linear(X.shape[1], 128), nn.ReLU(), nn.Dropout(0.25)),
        *(nn.Linear(128, 64), nn.ReLU(), nn.Dropout(0.5)),
        nn.Linear(64, n_classes),
    )


def _checked(X: Any) -> Matrix:
    return check_array(X, accept_sparse="csr", dtype=np.float32, allow_nd=True)


@torch.no_grad()
def _in_pieces(function: Callable[[Matrix], torch.Tensor], X: Matrix) -> Array:
    starts = range(0, X.shape[0], ROWS_AT_ONCE)
    return np.concatenate([function(X[start : start + ROWS_AT_ONCE]).cpu().numpy() for start in starts])
