"""The members of the default learner, and their weights: stacked regression (Breiman, 1996)."""

from typing import Any, NamedTuple

import numpy as np
from scipy.optimize import nnls

from metaal.arrays import Array, row_softmax
from metaal.learners.boosting import LogLoss, SquaredLoss, fit_boosting
from metaal.learners.class_names import NamePrior, name_weight
from metaal.learners.kernel_regression import KernelRegression
from metaal.learners.plain import PlainForest
from metaal.learners.quick_forest import QuickForest
from metaal.learners.representation import Columns, Representation
from metaal.storage import storable

USUAL_WEIGHTS = {"process": 0.65, "forest": 0.35, "boosting": 0.25}
PRIOR_STRENGTH = 8.0
"""The squared error that it costs to move a member's weight by 1 from the usual one."""
TREES, REGRESSION_TREES = 100, 32
MAX_TRIED_COLUMNS = 32
MIN_BOOSTED_ROWS, MAX_BOOSTED_CLASSES = 100, 64
MIN_WEIGHT = 0.05
"""A member that earns less is dropped, since it would only slow the predictions."""
MIN_FOREST_WEIGHT = 0.1
"""Where the forest earns less, as on embeddings, boosting is not worth its time either."""


class Fit(NamedTuple):
    member: Any
    held_out: Array
    """Each labeled row's scores, from a model that did not see its label."""


@storable("process_member")
class ProcessMember:
    """A Gaussian process. The class names are its prior mean, so they fade wherever there are labels."""

    def __init__(self, process: KernelRegression, names: NamePrior | None, weight_of_names: float) -> None:
        self.process, self.names, self.weight_of_names = process, names, weight_of_names

    def scores(self, columns: Columns) -> Array:
        scores = self.process.predict(columns.extended)
        if self.names is None:
            return scores
        return scores + self.weight_of_names * self.names.predict(columns.plain)


@storable("forest_member")
class ForestMember:
    def __init__(self, forest: QuickForest, n_classes: int) -> None:
        self.forest, self.n_classes = forest, n_classes

    def scores(self, columns: Columns) -> Array:
        return self.centered(self.forest.predict_proba(columns.plain))

    def centered(self, votes: Array) -> Array:
        """Over all classes, of which the forest knows only those that have a label."""
        proba = np.zeros((len(votes), self.n_classes), np.float32)
        proba[:, self.forest.classes_] = votes
        return proba - 1 / self.n_classes


@storable("tree_member")
class TreeMember:
    def __init__(self, trees: Any) -> None:
        self.trees = trees

    def scores(self, columns: Columns) -> Array:
        return _as_scores(self.trees.predict(columns.plain).reshape(len(columns.plain), -1))


@storable("ensemble")
class Ensemble:
    """A weighted mean of a Gaussian process, a random forest and boosted trees.

    The process is the strongest with few labels and with many weak columns. The trees cover its blind
    spots: sharp thresholds, interactions, and columns with wild values.
    """

    def __init__(self, members: dict[str, Any], weights: dict[str, float]) -> None:
        self.members, self.weights = members, weights

    def scores(self, columns: Columns) -> Array:
        parts = (self.weights[name] * member.scores(columns) for name, member in self.members.items())
        return np.sum(list(parts), axis=0)


def fit_ensemble(
    representation: Representation, columns: Columns, targets: Array, names: NamePrior | None, seed: int
) -> Fit:
    """`targets` is one standardized column, or each class's indicator minus 1 over the number of classes."""
    rng = np.random.default_rng(seed)
    fits = {"process": _fit_process(representation, columns, targets, names, rng)}
    if len(targets) > 1 and not representation.landmarks.is_all_text:
        fits["forest"] = _fit_forest(columns.plain, targets, seed)
    weights = stacking_weights({name: fit.held_out for name, fit in fits.items()}, targets)
    can_boost = len(targets) >= MIN_BOOSTED_ROWS and targets.shape[1] <= MAX_BOOSTED_CLASSES
    if can_boost and weights.get("forest", 0) >= MIN_FOREST_WEIGHT:
        fits["boosting"] = _fit_boosting(columns.plain, targets, rng)
        weights = stacking_weights({name: fit.held_out for name, fit in fits.items()}, targets)
    members = {name: fit.member for name, fit in fits.items() if weights[name] > 0}
    held_out = np.sum([weights[name] * fit.held_out for name, fit in fits.items()], axis=0)
    return Fit(Ensemble(members, weights), held_out)


def stacking_weights(held_out: dict[str, Array], targets: Array) -> dict[str, float]:
    """The shares whose blend has the least squared error on held-out rows, drawn toward the usual shares."""
    usable = predictable(targets)
    usual = np.array([USUAL_WEIGHTS[name] for name in held_out])
    scores = np.column_stack([member[usable].ravel() for member in held_out.values()])
    prior, sum_to_one = np.sqrt(PRIOR_STRENGTH), 1000.0
    equations = np.vstack([scores, prior * np.eye(len(usual)), np.full(len(usual), sum_to_one)])
    wanted = np.concatenate([targets[usable].ravel(), prior * usual / usual.sum(), [sum_to_one]])
    weights = nnls(equations, wanted)[0]
    weights[weights < MIN_WEIGHT] = 0
    return dict(zip(held_out, (weights / weights.sum()).tolist(), strict=True))


def predictable(targets: Array) -> Array:
    """Whether a row's label can be learned from the other rows, which a class's only label can't."""
    classes = targets.argmax(1)
    return np.bincount(classes)[classes] > 1


def _fit_process(
    representation: Representation,
    columns: Columns,
    targets: Array,
    names: NamePrior | None,
    rng: np.random.Generator,
) -> Fit:
    X = columns.extended
    groups = representation.groups(X.shape[1])
    process = KernelRegression.tuned(X, targets, rng, groups, representation.by_angle)
    if names is None:
        return Fit(ProcessMember(process, None, 0.0), process.fit(X, targets, rng))
    guided = names.guided(representation.landmarks.sample, columns.plain, targets > 0)
    # The process is linear in its targets, so one fit serves for any weight of the names.
    stacked = np.hstack([targets, names.predict(columns.plain), guided.predict(columns.plain)])
    errors, name_errors, _ = np.hsplit(stacked - process.fit(X, stacked, rng), 3)
    # The guided prototypes have seen the labels, so only the names alone can be judged by them.
    weight = name_weight(errors, name_errors)
    of_targets, _, of_guided = np.hsplit(process.coefficients, 3)
    process.coefficients = of_targets - weight * of_guided
    return Fit(ProcessMember(process, guided, weight), targets - errors + weight * name_errors)


def _fit_forest(X: Array, targets: Array, seed: int) -> Fit:
    if targets.shape[1] == 1:
        return _fit_regression_forest(X, targets[:, 0], seed)
    member = ForestMember(QuickForest(TREES, seed), targets.shape[1])
    votes = member.forest.fit_out_of_bag(X, targets.argmax(1))
    return Fit(member, member.centered(votes))


def _fit_regression_forest(X: Array, targets: Array, seed: int) -> Fit:
    from sklearn.ensemble import ExtraTreesRegressor

    tried = min(X.shape[1], MAX_TRIED_COLUMNS)
    fitted = ExtraTreesRegressor(REGRESSION_TREES, max_features=tried, bootstrap=True, random_state=seed)
    forest = PlainForest(fitted.fit(X, targets))
    is_missed = np.array([np.bincount(drawn, minlength=len(X)) == 0 for drawn in fitted.estimators_samples_])
    out_of_bag = (is_missed * list(forest.outputs(X))).sum(0) / np.maximum(is_missed.sum(0), 1)
    return Fit(TreeMember(forest), out_of_bag[:, None])


def _fit_boosting(X: Array, targets: Array, rng: np.random.Generator) -> Fit:
    if targets.shape[1] == 1:
        trees, held_out = fit_boosting(X, targets, SquaredLoss(), rng)
    else:
        trees, held_out = fit_boosting(X, targets > 0, LogLoss(), rng)
    return Fit(TreeMember(trees), _as_scores(held_out))


def _as_scores(outputs: Array) -> Array:
    """On the scale of the targets, from a number or from each class's logit."""
    return outputs if outputs.shape[1] == 1 else row_softmax(outputs) - 1 / outputs.shape[1]
