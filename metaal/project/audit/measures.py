"""How good the predictions are on the open rows, judging by the audit sample."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from metaal.project.audit.intervals import jackknife_interval, share_interval, with_part, without_part
from metaal.project.audit.results import Accuracy, ClassQuality, Estimate, SuggestionQuality
from metaal.project.audit.sample import Sample
from metaal.targets import Target

LEAST_RECALL = 0.5
NEGLIGIBLE_SHARE = 0.006
"""A class is taken as found if it is surely missed in a smaller share of the rows than this."""
FEWEST_FOR_A_SCORE = 10


@dataclass(frozen=True)
class Audit:
    sample: Sample
    predicted: Mapping[int, Any]
    """A label for each row of the sample."""
    target: Target
    class_counts: Mapping[str, int]
    """Among all the labeled rows."""
    watched: bool
    """Whether labeling stops once the accuracy looks good."""

    def accuracy(self) -> Accuracy | None:
        """None for labels without classes, which are hardly ever exactly right."""
        if not self.target.has_classes:
            return None
        sample, share = self.sample, self._share_right()
        chosen = sample.n_chosen / (sample.n_chosen + sample.size + sample.n_open)
        on_new_data = with_part(share.low, share.high, chosen)
        return Accuracy(share.estimate, share.low, share.high, share.n, *on_new_data, len(sample.unknown))

    def by_class(self, aim: float = 1) -> dict[str, ClassQuality]:
        """A class may be missed in `1 - aim` times as many rows as it has labels."""
        hits, false_alarms, misses, unchecked = (Counter[str]() for _ in range(4))
        for row, label in self.sample.labels.items():
            true, guessed = self.target.mentions(label), self.target.mentions(self.predicted[row])
            hits.update(name for name, *_ in true & guessed)
            false_alarms.update(name for name, *_ in guessed - true)
            misses.update(name for name, *_ in true - guessed)
        for row in self.sample.unknown:
            unchecked.update(name for name, *_ in self.target.mentions(self.predicted[row]))
        return {
            name: self._class(
                hits[name], false_alarms[name], misses[name], unchecked[name], (1 - aim) * count
            )
            for name, count in self.class_counts.items()
        }

    def scores(self) -> dict[str, Estimate]:
        """The target's main metric, unless that is the accuracy. It leaves out the unknown rows."""
        (name, metric), *_ = self.target.metrics.items()
        labels, classes = self.sample.labels, list(self.class_counts)
        if name == "accuracy" or len(labels) < FEWEST_FOR_A_SCORE:
            return {}
        truth = self.target.encode(list(labels.values()), classes)
        predicted = self.target.encode([self.predicted[row] for row in labels], classes)
        return {name: Estimate(*jackknife_interval(metric, truth, predicted), len(labels))}

    def suggestions(
        self, suggested: Sequence[Any], labels: Mapping[int, Any], left: Sequence[int]
    ) -> SuggestionQuality:
        """The labeled rows are known exactly, and the audit stands for the `left` ones, which are open."""
        known = [suggested[row] == label for row, label in labels.items() if suggested[row] is not None]
        sampled = [
            suggested[row] == it for row, it in self.sample.labels.items() if suggested[row] is not None
        ]
        unknown = sum(suggested[row] is not None for row in self.sample.unknown)
        n_left = sum(suggested[row] is not None for row in left)
        of_suggestions = None
        if sampled:
            share = self._share(sum(sampled), len(sampled) - sum(sampled), unknown)
            of_suggestions = _overall(share, n_left, sum(known), len(known))
        return SuggestionQuality(
            of_suggestions, _overall(self._share_right(), len(left), len(labels), len(labels))
        )

    def _share_right(self) -> Estimate:
        labels = self.sample.labels
        right = sum(self.predicted[row] == label for row, label in labels.items())
        return self._share(right, len(labels) - right, len(self.sample.unknown), self.watched)

    def _class(self, hits: int, false_alarms: int, misses: int, unchecked: int, spare: float) -> ClassQuality:
        """An unknown row may be a hit if the class is predicted for it (`unchecked`), and else a miss."""
        precision = self._share(hits, false_alarms, unchecked) if hits + false_alarms else None
        recall = None
        if hits + misses:
            worst = self._share(hits, misses, max(len(self.sample.unknown) - unchecked, 0))
            recall = Estimate(worst.estimate, worst.low, self._share(hits, misses, unchecked).high, worst.n)
        return ClassQuality(precision, recall, self._is_found(hits, misses, spare))

    def _is_found(self, hits: int, misses: int, spare: float) -> bool:
        """Whether the model surely finds most of a class's open rows, or surely misses few of all its rows.

        The unknown rows are left out, as they count against the accuracy already.
        """
        if hits and self._share(hits, misses, 0).low >= LEAST_RECALL:
            return True
        missed = self._share(misses, max(len(self.sample.labels) - misses, 0), 0).high
        return missed * self.sample.n_open <= spare or missed <= NEGLIGIBLE_SHARE

    def _share(self, right: int, wrong: int, unknown: int, watched: bool = False) -> Estimate:
        """Among the open rows of some kind, which the sample has in the same proportion."""
        of_this_kind = (right + wrong + unknown) / self.sample.size
        low, high = share_interval(
            right, wrong, unknown, left=of_this_kind * self.sample.n_open, watched=watched
        )
        if picked := self.sample.picked_since / min(of_this_kind, 1):
            low, high = without_part(low, high, picked) if picked < 1 else (0.0, 1.0)
        return Estimate(right / (right + wrong), low, high, right + wrong)


def _overall(share: Estimate, n_left: int, known_right: int, n_known: int) -> Estimate:
    estimate, low, high = (
        (known_right + it * n_left) / (n_known + n_left) for it in (share.estimate, share.low, share.high)
    )
    return Estimate(estimate, low, high, share.n)
