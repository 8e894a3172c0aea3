"""Where other models of the same labels disagree with the user's: query by committee (Seung et al. 1992)."""

import numpy as np

from metaal.arrays import Array, top_two
from metaal.features import Group
from metaal.features.classes.context import FAR, ClassContext
from metaal.features.classes.ensemble import ensemble, error_chances, gaps, lead
from metaal.features.classes.model_change import model_change
from metaal.points import squared_norms

SECOND_OPINION = Group("second opinion", "where the model may be wrong")


@SECOND_OPINION.feature(needs_model=True)
def second_opinion(context: ClassContext) -> Array:
    """Its probability of the predicted class, less that of the runner-up."""
    return lead(context, ensemble(context).proba[context.candidates])


@SECOND_OPINION.feature(needs_model=True)
def second_margin(context: ClassContext) -> Array:
    """Its own margin."""
    first, second = top_two(ensemble(context).proba[context.candidates])
    return first - second


@SECOND_OPINION.feature(needs_model=True)
def second_doubt(context: ClassContext) -> Array:
    """The Gini impurity of its probabilities."""
    return 1 - squared_norms(ensemble(context).proba[context.candidates])


@SECOND_OPINION.feature(needs_model=True)
def second_discord(context: ClassContext) -> Array:
    """The root of the summed squared distances of its members from their mean."""
    others = ensemble(context)
    members = others.votes, others.smooth.proba, others.local.proba, others.linear.proba
    deviations = np.array([proba[context.candidates] for proba in members])
    deviations -= deviations.mean(0)
    return np.sqrt(np.einsum("mij,mij->i", deviations, deviations))


@SECOND_OPINION.feature(needs_model=True)
def disagreement(context: ClassContext) -> Array:
    """The L1 distance between its probabilities and the model's."""
    return gaps(context)[context.candidates]


@SECOND_OPINION.feature(needs_model=True)
def nearby_error(context: ClassContext) -> Array:
    """How often it expects the model to be wrong about the row and its neighbors."""
    return context.neighbors @ error_chances(context)


@SECOND_OPINION.feature(needs_model=True, follows_picks=True)
def teaching(context: ClassContext) -> Array:
    """The expected error reduction on uncertain rows, to first order, if the label is as it expects."""
    return model_change(context).on_doubtful_rows


@SECOND_OPINION.feature(needs_model=True, follows_picks=True)
def boundary_teaching(context: ClassContext) -> Array:
    """The same, counting only the rows at the model's decision boundary."""
    return model_change(context).at_the_boundary


@SECOND_OPINION.feature(needs_model=True, follows_picks=True)
def repeated_correction(context: ClassContext) -> Array:
    """How much the latest picks already correct the model toward the same classes."""
    return model_change(context).overlap


@SECOND_OPINION.feature(needs_model=True)
def neighbor_contrast(context: ClassContext) -> Array:
    """How much nearer a labeled row of another class is than one of the predicted class, over their mean."""
    distances = context.focused_distances.anchors[: len(context.y), context.candidates]
    is_same = context.y[:, None] == context.predicted[context.candidates]
    to_same = np.sqrt(np.where(is_same, distances, FAR).min(0, initial=FAR))
    to_other = np.sqrt(np.where(is_same, FAR, distances).min(0, initial=FAR))
    return 2 * (to_same - to_other) / (to_same + to_other + 1e-6)
