"""The tasks of Label Studio's JSON export, and what their annotations say."""

import json
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple, TypeAlias

from metaal.errors import MetaalError

Json: TypeAlias = dict[str, Any]


class Annotation(NamedTuple):
    who: str
    values: dict[str, Any]
    """What each control of the labeling config holds, by its name: choices, spans or a number."""
    is_skip: bool
    is_ground_truth: bool


def is_task(value: Json) -> bool:
    return isinstance(value.get("data"), dict) and ("annotations" in value or len(value) == 1)


def task_as_row(task: Json, place: str) -> Json:
    """The task's data, and a column for each control."""
    given = annotations(task, place)
    controls = dict.fromkeys(control for annotation in given for control in annotation.values)
    if not (winner := prevailing(given, list(controls), place)):
        return dict(task["data"])
    return task["data"] | winner.values


def annotations(task: Json, place: str) -> list[Annotation]:
    with _well_formed(place):
        return [_annotation(annotation, task["data"], place) for annotation in task.get("annotations", [])]


def prevailing(given: list[Annotation], controls: list[str], place: str) -> Annotation | None:
    """The ground truth, or else one with the values that most give to `controls`. None if all skipped."""
    answered = [annotation for annotation in given if not annotation.is_skip]
    voters = [annotation for annotation in answered if annotation.is_ground_truth] or answered
    ballots = [
        json.dumps([voter.values.get(name) for name in controls], ensure_ascii=False) for voter in voters
    ]
    leaders = Counter(ballots).most_common(2)
    if len(leaders) == 2 and leaders[0][1] == leaders[1][1]:
        raise MetaalError(
            f"{place}: The annotations are split between {leaders[0][0]} and {leaders[1][0]}. "
            "Settle it in Label Studio, or mark one as the ground truth, and export again."
        )
    return voters[ballots.index(leaders[0][0])] if voters else None


def checked_span(span: Json, text: str, place: str) -> Json:
    """A span of Label Studio in metaal's form, with offsets that count Unicode code points.

    JavaScript counts an emoji as two. The words that the span quotes show which way it was counted.
    """
    start, end = span["start"], span["end"]
    for first, last in ((start, end), (_code_points(text, start), _code_points(text, end))):
        if "text" not in span or _words(text[first:last]) == _words(span["text"]):
            return {"start": first, "end": last, "label": span["labels"][0]}
    raise MetaalError(
        f"{place}: The span {span['text']!r} is not at characters {start} to {end} of the text. "
        "Mark it again in Label Studio."
    )


def _annotation(annotation: Json, data: Json, place: str) -> Annotation:
    values: dict[str, Any] = {}
    for result in annotation.get("result", []):
        control, value = result.get("from_name", "label"), result.get("value", {})
        if "choices" in value:
            values[control] = sorted(value["choices"])
        elif "number" in value or "rating" in value:
            values[control] = value.get("number", value.get("rating"))
        elif value.get("labels") and "start" in value:
            text = data.get(result.get("to_name")) or data["text"]
            spans = [*values.get(control, []), checked_span(value, text, place)]
            values[control] = sorted(spans, key=lambda span: span["start"])
    return Annotation(
        who=user_name(annotation.get("completed_by")),
        values=values,
        is_skip=bool(annotation.get("was_cancelled")),
        is_ground_truth=bool(annotation.get("ground_truth")),
    )


def user_name(user: Any) -> str:
    name = user.get("email") or user.get("id") if isinstance(user, dict) else user
    return name if isinstance(name, str) else f"Label Studio user {name or ''}".strip()


def _code_points(text: str, utf16_units: int) -> int:
    before = text.encode("utf-16-le", "surrogatepass")[: 2 * utf16_units]
    return len(before.decode("utf-16-le", "surrogatepass"))


def _words(text: str) -> str:
    """Label Studio quotes a line break as a backslash and an n."""
    return text.replace("\\n", "\n").replace("\r", "\n")


@contextmanager
def _well_formed(place: str) -> Iterator[None]:
    try:
        yield
    except (KeyError, TypeError, AttributeError) as error:
        raise MetaalError(
            f"{place} is not a task as Label Studio exports it ({error!r}). Export it again, as JSON."
        ) from error
