"""The features of one shortlist, kept up to date as its candidates are picked."""

import numpy as np

from metaal.arrays import Array, Rows
from metaal.features import FEATURES, LIMIT
from metaal.features.fixed import FAR, Columns, error_chances, model_features, rival_reduction
from metaal.features.gains import Coverage, Posterior
from metaal.features.opinion import second_opinion
from metaal.features.scene import Pairs, Scene
from metaal.features.shortlist import Shortlist
from metaal.features.teaching import Teaching
from metaal.points import similarity, squared_norms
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
        *("medoid_gain", "medoid_gain_errors"),
        *("variance_reduction", "variance_reduction_errors", "linear_reduction", "linear_reduction_errors"),
    )
]


class Sheet:
    """`taken` are the rows that are picked or pending: they cover their neighbors, but have no label yet."""

    def __init__(self, pool: Pool, shortlist: Shortlist, taken: Rows, rng: np.random.Generator) -> None:
        scene = self._scene = Scene(pool, shortlist, taken, rng)
        self.rows = shortlist.rows[scene.candidates]
        self.unpicked = np.ones(len(self.rows), bool)
        self._table = np.zeros((len(FEATURES), len(self.rows)), np.float32)
        self._recent = scene.predicted[scene.labeled.stop :][-RECENT:].tolist()
        self._to_pick = scene.focused_distances.anchors[len(scene.y) :, scene.candidates].min(0, initial=2)

        smooth, linear = scene.smooth_process(), scene.linear_process()
        opinion = second_opinion(scene, smooth, len(pool.labeled), rng) if pool.model else None
        doubts = _normalized(scene.weights * (1.001 - scene.first + scene.second)[scene.references] ** 2)
        errors = (
            _normalized(scene.weights * (error_chances(scene, opinion) + 0.01) ** 2) if opinion else doubts
        )
        self._wide, self._close, self._medoids = _coverages(scene, doubts, errors)
        self._smooth, self._linear = (
            Posterior(process.covariance, process.noise, np.stack([doubts, errors]))
            for process in (smooth, linear)
        )
        self._gains = self._wide, self._close, self._medoids, self._smooth, self._linear
        self._teaching = opinion and Teaching(scene, opinion, self._linear, shortlist.ranks, doubts, pool.y)

        self._write(self._geometry(shortlist, len(pool.labeled)))
        if opinion:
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
        for gains in self._gains:
            gains.pick(slot)
        if self._teaching:
            self._teaching.pick(slot)
        np.minimum(self._to_pick, scene.focused_distances.between[slot, scene.candidates], out=self._to_pick)
        self._recent = [*self._recent, scene.predicted[slot]][-RECENT:]
        self._update()

    def _geometry(self, shortlist: Shortlist, n_labeled: int) -> Columns:
        scene, points = self._scene, self._scene.points[self._scene.candidates]
        density = np.maximum(self._wide.similarity @ scene.weights - scene.weights[scene.candidates], 1e-9)
        return {
            "density": np.log(density / density.mean() + 0.02),
            "outlier_score": np.log(scene.reach / scene.usual_reach),
            "radius": np.log(2 * squared_norms(points) + 0.02),
            "rejected_likeness": shortlist.rejected_likeness[scene.candidates],
            "labels": np.log(1 + min(n_labeled, 150) / 10) / 2,
            "late_labels": np.log(min(max(n_labeled, 150), 1500) / 150) / 2,
            "dimension": np.log(scene.usual_reach + 0.02) / 2 + 1,
        }

    def _update(self) -> None:
        scene = self._scene
        # A second copy of a picked row would tell nothing new, so it waits until only copies are left.
        distinct = self.unpicked & (self._to_pick > TWIN)
        self.open = distinct if distinct.any() else self.unpicked
        gains = np.concatenate([part.gains for part in self._gains])
        self._table[GAINS] = gains / (gains * self.open).max(1, keepdims=True, initial=1e-12)
        variance, to_taken = self._linear.variance, FAR - self._medoids.cover
        nearby = scene.neighbors @ to_taken
        self._write(
            {
                "variance": np.log(self._smooth.variance + 0.02) / 2 + 1,
                "linear_variance": np.log(variance * (len(variance) / variance.sum()) + 0.02),
                "novelty": np.log(np.minimum(to_taken[scene.candidates], 4) / scene.reach + 0.1),
                "nearby_novelty": np.log((nearby + 1e-3) / scene.reach),
                "remoteness": np.log(nearby / (scene.weights @ to_taken + 1e-6) + 0.05),
                "pick_distance": np.sqrt(self._to_pick),
                "position": len(self._recent) / RECENT,
            }
        )
        if self._teaching:
            same_class = np.bincount(self._recent, minlength=scene.proba.shape[1]) / 3
            self._write({"same_class_picks": same_class[scene.predicted[scene.candidates]]})
            self._write(self._teaching.columns())
        np.minimum(np.maximum(self._table, -LIMIT, out=self._table), LIMIT, out=self._table)

    def _write(self, columns: Columns) -> None:
        for name, values in columns.items():
            self._table[COLUMN[name]] = values


def _coverages(scene: Scene, doubts: Array, errors: Array) -> list[Coverage]:
    close = Pairs(*map(np.add, scene.focused_distances, scene.distances(np.sqrt(scene.proba))))
    width = 0.3 * scene.usual_reach + 0.2 * scene.spacing
    to_close, to_plain = (
        one.anchors[:, scene.references].min(0, initial=FAR) for one in (close, scene.plain_distances)
    )
    wide_cover = scene.local_kernel.anchors[:, scene.references].max(0, initial=0)
    return [
        Coverage(scene.local_kernel.between, wide_cover, np.stack([doubts, scene.weights])),
        Coverage(similarity(close.between, width), similarity(to_close, width), np.stack([doubts, errors])),
        Coverage(FAR - scene.plain_distances.between, FAR - to_plain, np.stack([scene.weights, errors])),
    ]


def _normalized(weights: Array) -> Array:
    return weights / weights.sum()
