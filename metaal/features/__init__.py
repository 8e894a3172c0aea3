"""The meta-features of a candidate row. None depends on the number of columns, classes or rows.

"The second opinion" is a blend of a small forest and three Gaussian processes, fitted to the same labels
as the user's model. A gain is relative to the largest among the open candidates.
"""

FEATURE_VERSION = 2
"""Raise it when features are added. None may go or change meaning: older policies find theirs by name."""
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
        "second_margin": "Its own margin.",
        "second_doubt": "The Gini impurity of its probabilities.",
        "second_discord": "How much its members differ.",
        "disagreement": "The distance between its probabilities and the model's.",
        "nearby_error": "How often it expects the model to be wrong about the row and its neighbors.",
        "teaching": "How far the label that it expects would move a linear model toward it on other rows.",
        "boundary_teaching": "The same, counting only the rows at the model's decision boundary.",
        "repeated_correction": "How much the latest picks already correct the model toward the same classes.",
        "neighbor_contrast": "How much nearer a labeled row of another class is than one of the predicted.",
    },
    "coverage": {
        "coverage_gain": "How much nearer the row would bring uncertain rows to a taken one.",
        "coverage_gain_all": "The same, for all rows.",
        "close_coverage_gain": "The same at short range, among rows with like probabilities.",
        "close_coverage_gain_errors": "The same, for rows that the model likely gets wrong.",
        "medoid_gain": "How much the row would shorten the mean squared distance to a taken row.",
        "medoid_gain_errors": "The same, for rows that the model likely gets wrong.",
        "density": "The log of the row's mean similarity to the pool, relative to the other candidates'.",
        "outlier_score": "The log of its distance to its neighbors, relative to the usual one.",
        "radius": "The log of its relative distance to the center of the pool.",
        "center_distance": "The log of its relative distance to the center of its predicted class.",
        "center_contrast": "How much nearer it is to one class's center than to any other's.",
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
        "nearby_novelty": "The same, for the row and its neighbors.",
        "remoteness": "The log of their distance to the nearest taken row, over the pool's mean.",
        "pick_distance": "The distance to the nearest row that is picked or pending.",
        "same_class_picks": "How many of the last nine picks have the same predicted class.",
    },
    "classes": {
        "class_balance": "The log of the predicted class's share of the labels over its share of the pool.",
        "class_share": "The log of its share of the labels over an even share.",
        "runner_up_share": "The same, for the runner-up.",
        "class_shortfall": "How much less the model predicts its likely classes than the second opinion.",
        "class_difficulty": "How often labeled rows of its likely classes are mispredicted when left out.",
        "label_scarcity": "One over the root of the number of labels and picks in its likely classes.",
        "label_lag": "The log of its likely classes' share of the pool over their share of labels and picks.",
    },
    "rejections": {
        "rejected_likeness": "How much the row is like the rejected rows rather than the labeled ones.",
    },
    "context": {
        "position": "The picks so far in this batch, up to nine.",
        "labels": "The log of the number of labels, up to 150.",
        "late_labels": "The same, from 150 to 1,500.",
        "classes": "The log of the number of classes seen; 0 until there is a model.",
        "singletons": "The share of the labels that are alone in their class: a sign of unseen classes.",
        "mean_margin": "The pool's mean margin.",
        "largest_share": "The share of the pool in the most predicted class.",
        "predictability": "The Gaussian process's leave-one-out accuracy on the labels.",
        "lift": "The second opinion's leave-one-out accuracy, less that of always naming the largest class.",
        "curvature": "How much better a curved model predicts left-out labels than a linear one.",
        "mean_disagreement": "The pool's mean disagreement.",
        "regret": "The accuracy that the model would gain by the second opinion, if that is right.",
        "fit": "The model's mean probability of the labels that it was fitted to.",
        "forest_gap": "How much farther the model is from the second opinion's forest than from its process.",
        "dimension": "The log of the usual distance between neighbors, which grows with the dimension.",
    },
}
FEATURES = {name: meaning for group in GROUPS.values() for name, meaning in group.items()}
