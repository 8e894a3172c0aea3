"""The features of one shortlist, kept up to date as its candidates are picked."""

import numpy as np

from metaal.arrays import Array, Rows
from metaal.features import FEATURES, LIMIT
from metaal.features.fixed import Columns, error_chances, model_features, rival_reduction
from metaal.features.gains import Coverage, Posterior
from metaal.features.geometry import similarity
from metaal.features.opinion import second_opinion
from metaal.features.scene import Pairs, Scene
from metaal.features.shortlist import Shortlist
from metaal.pool import Pool

RECENT = 9
"""Features count this many picks at most, so a long batch looks like the end of a batch of ten."""
TWIN = 1e-5
"""A squared distance at which two rows count as the same."""
COLUMN = {name: column for column, name in enumerate(FEATURES)}
GAINS = [
    COLUMN[name]
    for name in (
        *("coverage_gain", "coverage_gain_all", "close_coverage_gain", "close_coverage_gain_errors"),
        *("variance_reduction", "variance_reduction_errors", "linear_reduction", "linear_reduction_errors"),
    )
]


class Sheet:
    """`taken` are the rows that are picked or pending: they cover their neighbors, but have no label yet."""

    def __init__(self, pool: Pool, shortlist: Shortlist, taken: Rows, rng: np.random.Generator) -> None:
        scene = self._scene = Scene(pool, shortlist, taken, rng)
        self.rows, self._has_model = shortlist.rows[scene.candidates], pool.model is not None
        self.unpicked = np.ones(len(self.rows), bool)
        self._table = np.zeros((len(FEATURES), len(self.rows)), np.float32)
        self._recent = scene.predicted[scene.labeled.stop :][-RECENT:].tolist()
        self._to_anchor = scene.plain_distances.anchors[:, scene.candidates].min(0, initial=4)
        self._to_pick = scene.focused_distances.anchors[len(scene.y) :, scene.candidates].min(0, initial=2)

        smooth, linear = scene.smooth_process(), scene.linear_process()
        opinion = second_opinion(scene, smooth, len(pool.labeled), rng)
        doubts = _normalized(scene.weights * (1.001 - scene.first + scene.second)[scene.references] ** 2)
        errors = _normalized(scene.weights * (error_chances(scene, opinion) + 0.01) ** 2)
        self._wide, self._close = _coverages(scene, len(pool.labeled), doubts, errors)
        self._smooth, self._linear = (
            Posterior(process.covariance, process.noise, np.stack([doubts, errors]))
            for process in (smooth, linear)
        )
        self._trust, self._residuals = opinion.trust, opinion.proba - scene.proba[scene.references]
        self._weighted_residuals = self._residuals * doubts[:, None]

        self._write(self._geometry(shortlist, len(pool.labeled)))
        if self._has_model:
            self._write(model_features(scene, opinion, shortlist.ranks, pool.y))
            self._write({"rival_reduction": rival_reduction(scene, linear, doubts)})
        self._update()

    @property
    def features(self) -> Array:
        """Shape (candidates, features)."""
        return self._table.T

    def pick(self, slot: int) -> None:
        scene = self._scene
        self.unpicked[slot] = False
        for gains in (self._wide, self._close, self._smooth, self._linear):
            gains.pick(slot)
        np.minimum(
            self._to_anchor, scene.plain_distances.between[slot, scene.candidates], out=self._to_anchor
        )
        np.minimum(self._to_pick, scene.focused_distances.between[slot, scene.candidates], out=self._to_pick)
        self._recent = [*self._recent, scene.predicted[slot]][-RECENT:]
        self._update()

    def _geometry(self, shortlist: Shortlist, n_labeled: int) -> Columns:
        scene = self._scene
        density = np.maximum(self._wide.similarity @ scene.weights - scene.weights[scene.candidates], 1e-9)
        return {
            "density": np.log(density / density.mean() + 0.02),
            "outlier_score": np.log(scene.reach / scene.usual_reach),
            "rejected_likeness": shortlist.junk_likeness[scene.candidates],
            "labels": np.log(1 + min(n_labeled, 150) / 10) / 2,
            "dimension": np.log(scene.usual_reach + 0.02) / 2 + 1,
        }

    def _update(self) -> None:
        # A second copy of a picked row would tell nothing new, so it waits until only copies are left.
        distinct = self.unpicked & (self._to_pick > TWIN)
        self.open = distinct if distinct.any() else self.unpicked
        gains = np.concatenate([part.gains for part in (self._wide, self._close, self._smooth, self._linear)])
        self._table[GAINS] = gains / (gains * self.open).max(1, keepdims=True, initial=1e-12)
        variance = self._linear.variance
        self._write(
            {
                "variance": np.log(self._smooth.variance + 0.02) / 2 + 1,
                "linear_variance": np.log(variance * (len(variance) / variance.sum()) + 0.02),
                "novelty": np.log(self._to_anchor / self._scene.reach + 0.1),
                "pick_distance": np.sqrt(self._to_pick),
                "position": len(self._recent) / RECENT,
            }
        )
        if self._has_model:
            same_class = np.bincount(self._recent, minlength=self._residuals.shape[1]) / 3
            predicted = self._scene.predicted[self._scene.candidates]
            self._write({"same_class_picks": same_class[predicted], "teaching": self._teaching()})
        np.minimum(np.maximum(self._table, -LIMIT, out=self._table), LIMIT, out=self._table)

    def _teaching(self) -> Array:
        linear, own = self._linear, self._scene.candidates
        pulls = (
            linear.covariance @ self._weighted_residuals
            - linear.variance[:, None] * self._weighted_residuals[own]
        )
        moves = np.einsum("ij,ij->i", pulls, self._residuals[own]) / (linear.variance + linear.noise)
        return self._trust * np.arcsinh(moves * (len(moves) / (np.abs(moves).sum() + 1e-9))) / 2

    def _write(self, columns: Columns) -> None:
        for name, values in columns.items():
            self._table[COLUMN[name]] = values


def _coverages(scene: Scene, n_labeled: int, doubts: Array, errors: Array) -> tuple[Coverage, Coverage]:
    """Both kernels narrow as the labels grow dense."""
    spacing = (1 + n_labeled / 10) ** -0.5
    as_model_sees = Pairs(*map(np.add, scene.focused_distances, scene.distances(np.sqrt(scene.proba))))

    def coverage(distances: Pairs, width: float, weightings: list[Array]) -> Coverage:
        cover = similarity(distances.anchors[:, scene.references].min(0, initial=np.inf), width)
        return Coverage(similarity(distances.between, width), cover, np.stack(weightings))

    return (
        coverage(scene.plain_distances, scene.usual_reach + 0.5 * spacing, [doubts, scene.weights]),
        coverage(as_model_sees, 0.3 * scene.usual_reach + 0.2 * spacing, [doubts, errors]),
    )


def _normalized(weights: Array) -> Array:
    return weights / weights.sum()
