"""How well the people agree who have labeled the same rows."""

import json
from collections import Counter, defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations, permutations
from typing import Any

Distance = Callable[[Any, Any], float]


@dataclass(frozen=True)
class PersonAgreement:
    share: float
    """Of the other people's labels on this person's rows, the share that are the same as this person's."""
    rows: int


@dataclass(frozen=True)
class Agreement:
    alpha: float | None
    """Krippendorff's alpha: 1 is perfect and 0 is chance. None if all the labels are the same."""
    rows: int
    people: dict[str, PersonAgreement]


def agreement(rows: Sequence[Mapping[str, Any]], distance: Distance) -> Agreement | None:
    """Each row has the label of each person who gave one. None if no row has two."""
    shared = [labels for labels in rows if len(labels) > 1]
    if not shared:
        return None
    matches: dict[str, list[bool]] = defaultdict(list)
    for labels in shared:
        for person, other in permutations(labels, 2):
            matches[person].append(labels[person] == labels[other])
    n_rows = Counter(person for labels in shared for person in labels)
    people = {
        who: PersonAgreement(sum(same) / len(same), n_rows[who]) for who, same in sorted(matches.items())
    }
    return Agreement(krippendorff_alpha([list(it.values()) for it in shared], distance), len(shared), people)


def krippendorff_alpha(units: Sequence[Sequence[Any]], distance: Distance) -> float | None:
    """One less the ratio of the disagreement within units, of two values or more, to that among all."""
    values = [value for unit in units for value in unit]
    observed = sum(_summed_distance(unit, distance) / (len(unit) - 1) for unit in units)
    expected = _summed_distance(values, distance) / (len(values) - 1)
    return 1 - observed / expected if expected else None


def _summed_distance(values: Sequence[Any], distance: Distance) -> float:
    """Over all pairs. Equal values are counted together, as classes repeat a great deal."""
    counts = [(json.loads(text), count) for text, count in Counter(map(json.dumps, values)).items()]
    return sum(m * n * distance(first, second) for (first, m), (second, n) in combinations(counts, 2))
