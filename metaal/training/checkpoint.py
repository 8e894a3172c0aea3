"""How far a training has come, kept in a folder so that the same command can resume it."""

import shutil
from pathlib import Path
from typing import Self

from pydantic import BaseModel, ValidationError

from metaal.errors import MetaalError
from metaal.files import atomic_write
from metaal.policies import Policy


class Checkpoint(BaseModel):
    recipe: str
    """A digest of all that must stay the same for resuming to make sense."""
    latest: Policy
    best: Policy | None = None
    """Of those judged so far."""
    episodes: int = 0
    seconds: float = 0

    @classmethod
    def resume(cls, folder: Path, recipe: str, start: Policy) -> Self:
        if not (path := folder / "state.json").exists():
            if folder.exists() and any(not one.name.startswith(".metaal-draft") for one in folder.iterdir()):
                raise MetaalError(
                    f"{folder} is in the way of the checkpoint. Move it, or choose another output file."
                )
            folder.mkdir(parents=True, exist_ok=True)
            checkpoint = cls(recipe=recipe, latest=start)
            checkpoint.save(folder)
            return checkpoint
        try:
            checkpoint = cls.model_validate_json(path.read_bytes())
        except ValidationError as error:
            raise MetaalError(f"The checkpoint in {folder} is damaged. Delete it to start over.") from error
        if checkpoint.recipe != recipe and not checkpoint.episodes:
            shutil.rmtree(folder)  # That training stopped before it had anything to lose.
            return cls.resume(folder, recipe, start)
        if checkpoint.recipe != recipe:
            raise MetaalError(
                f"{folder} holds an unfinished training with other data or settings. "
                "Repeat that command to finish it, delete the folder, or choose another output file."
            )
        return checkpoint

    def save(self, folder: Path) -> None:
        with atomic_write(folder / "state.json") as draft:
            draft.write_text(self.model_dump_json(), encoding="utf-8")
