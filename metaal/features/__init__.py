"""The meta-features of a candidate row. None depends on the number of columns, classes or rows.

"The second opinion" is the mean of a small forest and a Gaussian process, fitted to the same labels as
the user's model. A gain is relative to the largest among the open candidates.
"""

FEATURE_VERSION = 1
"""Raise it whenever a feature changes meaning: policies learn the features as they are."""
LIMIT = 4.0
"""Every feature is clipped to this size."""

GROUPS: dict[str, dict[str, str]] = {
    "uncertainty": {
        "confidence": "The probability of the predicted class.",
        "margin": "That probability less the runner-up's.",
        "entropy": "The entropy of the probabilities, over that of even odds.",
        "margin_rank": "The log of the margin's rank in the pool.",
        "nearby_margin": "The margin of the mean probabilities of the row and its eight neighbors.",
    },
    "second opinion": {
        "second_opinion": "Its probability of the predicted class, less that of the runner-up.",
        "second_doubt": "The Gini impurity of its probabilities.",
        "disagreement": "The distance between its probabilities and the model's.",
        "nearby_error": "How often it expects the model to be wrong about the row and its neighbors.",
        "teaching": "How far the label that it expects would move a linear model toward it on other rows.",
        "neighbor_contrast": "How much nearer a labeled row of another class is than one of the predicted.",
    },
    "coverage": {
        "coverage_gain": "How much nearer the row would bring uncertain rows to a taken one.",
        "coverage_gain_all": "The same, for all rows.",
        "close_coverage_gain": "The same at short range, among rows with like probabilities.",
        "close_coverage_gain_errors": "The same, for rows that the model likely gets wrong.",
        "density": "The log of the row's mean similarity to the pool, relative to the other candidates'.",
        "outlier_score": "The log of its distance to its neighbors, relative to the usual one.",
        "center_distance": "The log of its relative distance to the center of its predicted class.",
    },
    "variance": {
        "variance_reduction": "The variance its label would take from a Gaussian process on uncertain rows.",
        "variance_reduction_errors": "The same, on rows that the model likely gets wrong.",
        "linear_reduction": "The variance that it would take from a linear model on uncertain rows.",
        "linear_reduction_errors": "The same, on rows that the model likely gets wrong.",
        "rival_reduction": "The same, on uncertain rows that are torn between the same classes.",
    },
    "novelty": {
        "variance": "The log of the Gaussian process's variance at the row.",
        "linear_variance": "The log of the linear model's relative variance at the row.",
        "novelty": "The log of the distance to the nearest taken row, over that to the neighbors.",
        "pick_distance": "The distance to the nearest row that is picked or pending.",
        "same_class_picks": "How many of the last nine picks have the same predicted class.",
    },
    "classes": {
        "class_balance": "The log of the predicted class's share of the labels over its share of the pool.",
        "class_share": "The log of its share of the labels over an even share.",
        "runner_up_share": "The same, for the runner-up.",
        "class_shortfall": "How much less the model predicts its likely classes than the second opinion.",
    },
    "rejections": {
        "rejected_likeness": "How much the row is like the rejected rows rather than the labeled ones.",
    },
    "context": {
        "position": "The picks so far in this batch, up to nine.",
        "labels": "The log of the number of labels, up to 150.",
        "classes": "The log of the number of classes seen; 0 until there is a model.",
        "mean_margin": "The pool's mean margin.",
        "largest_share": "The share of the pool in the most predicted class.",
        "predictability": "The Gaussian process's leave-one-out accuracy on the labels.",
        "fit": "The model's mean probability of the labels that it was fitted to.",
        "forest_gap": "How much farther the model is from the second opinion's forest than from its process.",
        "dimension": "The log of the usual distance between neighbors, which grows with the dimension.",
    },
}
FEATURES = {name: meaning for group in GROUPS.values() for name, meaning in group.items()}
