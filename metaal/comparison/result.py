"""What `compare` returns."""

from os import PathLike
from pathlib import Path
from textwrap import indent

from metaal.comparison.analysis import Analysis
from metaal.comparison.verdict import as_text, verdict


class Comparison(Analysis):
    """The runs of `compare` and what they say. It prints as its data, its table and its verdict."""

    @property
    def verdict(self) -> str:
        return " ".join(verdict(self))

    def save(self, folder: str | PathLike[str], overwrite: bool = False) -> None:
        """Write runs.csv, curves.png and report.html.

        Files of those names are replaced only if an earlier comparison made them, or with `overwrite`.
        """
        from metaal.comparison.report import write_files  # matplotlib is slow to import.

        write_files(self, Path(folder), overwrite)

    def __repr__(self) -> str:
        summaries = self.datasets["summary"]
        read = [f"{name}:\n{indent(summary, '  ')}" for name, summary in summaries.items() if summary]
        return "\n\n".join([*read, as_text(self)])
