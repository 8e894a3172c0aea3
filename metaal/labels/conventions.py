"""What a column of labels says about itself: which values mean no label, and which task it is for."""

from collections import Counter
from collections.abc import Collection
from statistics import median

from metaal.errors import MetaalError
from metaal.labels.cells import listed_items
from metaal.spelling import class_key

MISSING = ["NA", "NaN", "nan", "<NA>", "NULL", "null", "\\N", "#N/A", "?"]
"""How R, pandas, databases, spreadsheets and ARFF write a gap. `N/A` and `None` are often real classes."""
EMPTY_LIST = "[]"
FEW_CLASSES = 10


def unlabeled_values(
    values: Collection[str], declared: Collection[str], columns: Collection[str]
) -> set[str]:
    """Those of a column's distinct values that stand for no label, unless they were declared classes."""
    classes = set(map(class_key, declared))
    marks = {value for value in MISSING if value in values and class_key(value) not in classes}
    keys = {class_key(value) for value in values if value and value not in marks}
    if "-1" in keys - classes and (declared or _minus_one_is_a_gap(keys - {"-1"})):
        marks |= {value for value in values if class_key(value) == "-1"}
    # doccano, which writes this column, gives an empty list to each row that nobody has opened.
    if "Comments" in columns and EMPTY_LIST in values:
        marks.add(EMPTY_LIST)
    return marks


def apparent_task(counts: Counter[str]) -> str | None:
    """The task that the labels can only be for, given how often each is there."""
    lists = [items for value in counts if (items := listed_items(value))]
    if any(isinstance(item, dict) for items in lists for item in items):
        return "entities"
    if any(len(items) > 1 for items in lists) or _are_joined_tags(counts):
        return "multilabel"
    return "regression" if _are_measurements(counts) else None


def _minus_one_is_a_gap(others: set[str]) -> bool:
    """Hugging Face and scikit-learn mark unlabeled rows with -1, beside classes that count from 0."""
    if others == {"0", "1"}:
        raise MetaalError(
            "The labels are -1, 0 and 1, and -1 may be a class or may mean no label. "
            'Give --unlabeled=-1 if it means none, and --unlabeled="" if it is a class.'
        )
    return others != {"1"} and all(other.isdecimal() for other in others)


def _are_joined_tags(values: Collection[str]) -> bool:
    """`a;b` is two tags if one of them is also there alone or with another, and otherwise may be a name."""
    parts = Counter(part for value in values for part in set(map(class_key, value.split(";"))))
    return any(
        parts[class_key(part)] > 1 for value in values if ";" in value for part in value.split(";") if part
    )


def _are_measurements(counts: Counter[str]) -> bool:
    """Numbered classes are whole, have several rows each, and leave no wide gaps among many."""
    numbers: Counter[float] = Counter()
    for value, count in counts.items():
        if value.lstrip("+-").replace(",", ".").replace(".", "", 1).isdecimal():
            numbers[float(value.replace(",", "."))] += count
    if len(numbers) <= FEW_CLASSES or numbers.total() < 0.9 * counts.total():
        return False
    is_sparse = max(numbers) - min(numbers) >= 2 * len(numbers) and min(numbers.values()) == 1
    is_thin = median(numbers.values()) < 3
    if any(number % 1 for number in numbers):
        return is_thin or len(numbers) > 2 * FEW_CLASSES
    # A few labels of many numbered classes look thin and sparse too.
    return numbers.total() >= 100 and (is_thin or (is_sparse and len(numbers) > 2 * FEW_CLASSES))
