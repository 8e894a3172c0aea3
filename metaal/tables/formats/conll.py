"""CoNLL: a word and its tag on each line, and an empty line after each sentence."""

import re
from collections.abc import Sequence
from itertools import groupby
from typing import Any

from metaal.errors import MetaalError
from metaal.tables.formats.file import DataFile
from metaal.tables.header import Records

TAG = re.compile(r"O|[BILUES]-\S+")
"""A tag of the IOB, BIOES or BILOU scheme."""


def is_conll(lines: list[str]) -> bool:
    rows = [line.split() for line in lines if _holds_a_word(line)]
    return bool(rows) and all(len(row) > 1 and TAG.fullmatch(row[-1]) for row in rows)


def conll_records(file: DataFile) -> Records:
    """Each sentence as a text, with spaces between its words, and its spans."""
    yield 0, ["text", "label"]
    for _, block in groupby(enumerate(file.lines(), 1), lambda numbered: not numbered[1].strip()):
        lines = [(number, line) for number, line in block if _holds_a_word(line)]
        if lines:
            words, tags = zip(*(_word_and_tag(line, number, file) for number, line in lines), strict=True)
            yield lines[0][0], [" ".join(words), _spans(words, tags)]


def _holds_a_word(line: str) -> bool:
    is_comment = line.startswith("#") and not TAG.fullmatch(line.split()[-1])
    return bool(line.strip()) and not is_comment and not line.startswith("-DOCSTART-")


def _word_and_tag(line: str, number: int, file: DataFile) -> tuple[str, str]:
    word, *rest = line.strip().split("\t" if "\t" in line else None)
    if not rest or not TAG.fullmatch(rest[-1]):
        raise MetaalError(
            f"{file}, line {number} is not a word and its tag. End the line with a tag such as O or B-PER."
        )
    return word, rest[-1]


def _spans(words: Sequence[str], tags: Sequence[str]) -> list[dict[str, Any]]:
    """As in the CoNLL evaluation script, an inside tag that continues no entity starts one."""
    spans: list[dict[str, Any]] = []
    start, unfinished = 0, None
    for word, tag in zip(words, tags, strict=True):
        prefix, _, name = tag.partition("-")
        end = start + len(word)
        if prefix in "ILE" and name == unfinished:
            spans[-1]["end"] = end
        elif name:
            spans.append({"start": start, "end": end, "label": name})
        unfinished = name if prefix in "BI" else None
        start = end + 1
    return spans
