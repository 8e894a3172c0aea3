"""Telling when two records of a literature search are the same paper.

To read a paper twice costs a minute, and to lose one may spoil a review. So a doubtful pair stays apart.
"""

import unicodedata
from collections import defaultdict
from collections.abc import Iterable
from difflib import SequenceMatcher
from typing import NamedTuple

from metaal.tables.formats.citations import Citation

TELLING_TITLE = 30
"""Letters. Many papers share a shorter title, such as "Editorial"."""
MOST_RIVALS = 50
"""A record is compared with this many of those that share its title or its DOI."""


class _Marks(NamedTuple):
    """What is left of a record's fields once databases have spelled them in their own ways."""

    doi: str
    title: str
    author: str
    year: str
    abstract: str
    journal: str


class Library:
    """Records, each paper once."""

    def __init__(self, known: Iterable[Citation] = ()) -> None:
        self._by_key: dict[str, list[Citation]] = defaultdict(list)
        for citation in known:
            self._file(citation)

    def add(self, citation: Citation) -> bool:
        """Whether the paper is new. If not, this record fills the gaps in the one that came first."""
        marks = _marks(citation)
        rivals = (rival for key in _keys(marks) for rival in self._by_key[key][-MOST_RIVALS:])
        first = next((rival for rival in rivals if _same_paper(marks, _marks(rival))), None)
        if first is not None:
            first.update({name: value for name, value in citation.items() if not first.get(name)})
        self._file(citation if first is None else first)
        return first is None

    def _file(self, citation: Citation) -> None:
        for key in _keys(_marks(citation)):
            self._by_key[key].append(citation)


def _keys(marks: _Marks) -> list[str]:
    return [key for key in (marks.doi, marks.title or marks.abstract) if key]


def _same_paper(one: _Marks, other: _Marks) -> bool:
    if one == other:
        return True
    same_author = one.author == other.author != ""
    if one.doi and other.doi:
        # The abstracts of a conference may all have the DOI of their volume.
        return one.doi == other.doi and (same_author or _alike(one.title, other.title))
    if one.title != other.title or (one.author and other.author and not same_author):
        return False
    if len(one.title) < TELLING_TITLE:
        same_abstract = one.abstract == other.abstract or not (one.abstract and other.abstract)
        return same_author and one.year == other.year and same_abstract
    # A paper may be online a year before it is in print.
    return not (one.year and other.year) or abs(int(one.year) - int(other.year)) <= 1


def _alike(title: str, other: str) -> bool:
    return title in other or other in title or SequenceMatcher(None, title[:199], other[:199]).ratio() > 0.8


def _marks(citation: Citation) -> _Marks:
    return _Marks(
        doi=citation["doi"].lower().rstrip("."),
        title=_letters(citation["title"]),
        author=_letters(citation["authors"].partition(",")[0].partition(" ")[0])[:4],
        year=citation["year"],
        abstract=_letters(citation["abstract"][:100])[:50],
        journal=_letters(citation["journal"]),
    )


def _letters(text: str) -> str:
    """Without case, accents, spaces or punctuation."""
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKD", text.casefold())))
