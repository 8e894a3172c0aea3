"""A project's status in plain sentences, which the command line and the page both show."""

from collections.abc import Iterator, Sequence

from metaal.names import counted
from metaal.project.audit.results import Accuracy, percent_span
from metaal.project.results import Status
from metaal.project.store.table import Addition

MOST_NAMED = 5
NOVEL = 0.75
"""From this area under the ROC curve on, a classifier tells added rows from the earlier ones."""


def remarks(status: Status, n_waiting: int, additions: Sequence[Addition]) -> list[tuple[str, str]]:
    """`n_waiting` audit rows don't count until the draw has caught up among rows that came later."""
    subjects = {
        "Quality": _quality(status, n_waiting),
        "Found": iter([status.finding.summary] if status.finding else []),
        "Suggested": _suggestions(status),
        "Added": _additions(additions),
        "People": _people(status),
        "Stability": _stability(status),
    }
    return [(heading, text) for heading, texts in subjects.items() for text in texts]


def _quality(status: Status, n_waiting: int) -> Iterator[str]:
    if status.accuracy:
        yield from _accuracy(status.accuracy)
    for name, it in status.scores.items():
        yield (
            f"The {name.upper()} on the open rows is about {it.estimate:.3g} (approximate 95% interval: "
            f"{it.low:.3g} to {it.high:.3g}, from {it.n:,} random rows that have a label)."
        )
    if not status.accuracy and not status.scores and not status.finding:
        yield _why_unknown(status)
    if n_waiting and status.open:
        yield (
            f"{counted(n_waiting, 'audit row')} will count again once as large a share has been drawn from "
            "the rows that were added or put back."
        )
    if (missed := _missed_classes(status)) and not status.stop:
        names = ", ".join(map(repr, missed[:MOST_NAMED])) + " and more" * (len(missed) > MOST_NAMED)
        yield f"The target waits for the audit to show that the model does not miss {names}."


def _accuracy(it: Accuracy) -> Iterator[str]:
    if it.informative:
        rows = "the open rows that are like those you labeled" if it.unanswered else "the open rows"
        scope = " for all of them" * bool(it.unanswered)
        yield (
            f"The model is right on {it.estimate:.0%} of {rows} (95% interval{scope}: "
            f"{percent_span(it.low, it.high)}, from a random sample of {it.audited:,})."
        )
        if it.new_data_low is not None and it.new_data_high is not None:
            span = percent_span(it.new_data_low, it.new_data_high)
            yield f"On new data from the same source, expect {span}."
    else:
        yield (
            f"The model was right on {round(it.estimate * it.audited):,} of "
            f"{counted(it.audited, 'random row')} so far, which is too little to tell its accuracy."
        )
    if it.unanswered:
        yield (
            f"The sample also has {counted(it.unanswered, 'row')} without a label, on which the model may be "
            "wrong. Label the rows that were skipped, left blank or disputed to narrow the interval."
        )


def _why_unknown(status: Status) -> str:
    if not status.open:
        return "No row is open, so there are no predictions to judge."
    if not status.settings.audit:
        return "The quality of the predictions is not measured, because the audit is turned off."
    return "The quality of the predictions is unknown until more rows are labeled."


def _missed_classes(status: Status) -> list[str]:
    """Those that alone keep the target from being reached."""
    target = status.settings.target
    is_met = target and status.accuracy and status.accuracy.low >= target
    return [name for name, it in status.by_class.items() if is_met and not it.found]


def _suggestions(status: Status) -> Iterator[str]:
    if status.suggestions and (it := status.suggestions.suggestions):
        yield f"About {it.estimate:.0%} of the suggestions are right (95% interval: {it.span})."
    if status.suggestions and (it := status.suggestions.export):
        yield f"About {it.estimate:.0%} of the labels in an export are right (95% interval: {it.span})."


def _additions(additions: Sequence[Addition]) -> Iterator[str]:
    for it in additions:
        if it.novelty and it.novelty >= NOVEL:
            yield (
                f"The {counted(it.n_rows, 'row')} added from {it.name} are unlike the earlier rows, so the "
                "model may do worse on them until some are labeled."
            )


def _people(status: Status) -> Iterator[str]:
    if it := status.agreement:
        rows = f"the {counted(it.rows, 'row')} that several people labeled"
        if it.alpha is None:
            yield f"All of {rows} have one and the same label, so their agreement can't be told from chance."
        else:
            yield f"Krippendorff's alpha is {it.alpha:.2f} on {rows} (1 is full agreement, and 0 is chance)."
        shares = [f"{who} {its.share:.0%} on {counted(its.rows, 'row')}" for who, its in it.people.items()]
        yield f"Each person's agreement with the rest: {', '.join(shares)}."
    if status.disputed:
        yield f"People disagree on {counted(status.disputed, 'row')}. Until settled, they have no label."


def _stability(status: Status) -> Iterator[str]:
    if it := status.stability:
        yield f"The predictions agree {it.agreement:.1%} with those of {it.labels:,} labels ago."
