"""Where the words of a text are. Offsets count Unicode code points, as Python's strings do."""

import regex

UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}"
"""Scripts that put no spaces between words. Each of their characters counts as a word."""
WORD = regex.compile(rf"[\w--[{UNSPACED}]]+|(?=\S)\X", regex.VERSION1)
"""A run of letters and digits with their combining marks, or else one visible character, such as an emoji."""


def word_spans(text: str) -> list[tuple[int, int]]:
    """The start and the end of each word. A punctuation mark is a word of its own."""
    return [word.span() for word in WORD.finditer(text)]


def count_words(text: str) -> int:
    return len(WORD.findall(text))
