"""The files of a comparison's folder, and how they are told from other people's of the same name."""

from pathlib import Path

from metaal.errors import MetaalError

RUNS, PLOT, PAGE, JOURNAL = "runs.csv", "curves.png", "report.html", "finished.jsonl"
TITLE = "metaal comparison"
SIGNATURES = {
    RUNS: b"dataset,strategy,seed,round,labels,",
    PLOT: TITLE.encode(),
    PAGE: f"<title>{TITLE}".encode(),
    JOURNAL: b'": {"labels": [',
}
SIGNED_WITHIN = 1000


def prepare_folder(folder: Path, overwrite: bool) -> Path:
    """Make the folder, and refuse it if a file there would be replaced that no comparison wrote."""
    if folder.exists() and not folder.is_dir():
        raise MetaalError(f"{folder} is a file. Name a folder for the results with `out` (--out).")
    folder.mkdir(parents=True, exist_ok=True)
    for name, signature in SIGNATURES.items():
        if not _is_foreign(folder / name, signature):
            continue
        if not overwrite:
            raise MetaalError(
                f"{folder / name} exists, and no comparison wrote it. "
                "Choose another folder with `out` (--out), or replace it with `overwrite` (--overwrite)."
            )
        if name == JOURNAL:  # The others are replaced whole, but this one is added to.
            (folder / name).unlink()
    return folder


def _is_foreign(path: Path, signature: bytes) -> bool:
    if not path.exists():
        return False
    with path.open("rb") as file:
        start = file.read(SIGNED_WITHIN)
    return bool(start) and signature not in start
