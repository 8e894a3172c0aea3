"""What an environment is made of, and its TOML form."""

import tomllib
from os import PathLike
from pathlib import Path
from typing import Annotated, Any, Self

from pydantic import BaseModel, ConfigDict, Field, ValidationError, field_validator

from metaal.arrays import TaskKind
from metaal.datasets import Dataset
from metaal.datasets.metrics import REWARDS
from metaal.errors import MetaalError, unknown
from metaal.learners import make_learner
from metaal.simulation import pool_flaw

Share = Annotated[float, Field(ge=0, le=1)]
REGRESSION_DEFAULTS = {"learners": ["linear", "auto"], "reward": "explained_spread"}


class Settings(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)

    task: TaskKind = "classification"
    tasks: list[Any] | None = None
    """Files, folders, bundled names, `openml:NAME` or `Dataset` objects. By default, the bundled sets."""
    label: str = "label"
    synthetic: Share = 0.35
    """The share of episodes on made-up tasks. With `tasks=[]`, all are."""
    vary: bool = True
    """Whether to drop columns, and merge or thin classes, so that few datasets give many tasks."""
    flaws: dict[str, Share] = Field(default_factory=dict)
    """The share of episodes with each flaw."""
    learners: list[Any] = Field(default=["quick_logistic", "quick_forest"], min_length=1)
    """Names or estimators. Each episode draws one."""
    budget: int = Field(default=160, ge=1, le=20_000)
    batch_size: int = Field(default=10, ge=1, le=1000)
    long_jobs: Share = 0
    """The share of episodes whose budget and batches are two to six times as large."""
    reward: str = "accuracy"
    pool_size: int = Field(default=1500, ge=2, le=1_000_000)
    test_size: int = Field(default=1500, ge=1, le=1_000_000)

    @field_validator("tasks", "learners", mode="before")
    @classmethod
    def _one_is_a_list(cls, given: Any) -> Any:
        return given if given is None or isinstance(given, list | tuple) else [given]

    @classmethod
    def of(cls, definition: "str | PathLike[str] | Settings | None" = None, /, **changes: Any) -> Self:
        """Checked settings, from a TOML file or other settings if given, with `changes` on top."""
        given = (
            dict(definition) if isinstance(definition, Settings) else _read(definition) if definition else {}
        )
        given |= changes
        try:
            settings = cls(**(REGRESSION_DEFAULTS | given if given.get("task") == "regression" else given))
        except ValidationError as error:
            first = error.errors()[0]
            if first["type"] == "extra_forbidden":
                raise unknown("environment setting", first["loc"][0], cls.model_fields) from error
            raise MetaalError(
                f"The setting {first['loc'][0]} is {first['input']!r}. {first['msg']}."
            ) from error
        settings._check_names()
        return settings

    def described(self) -> dict[str, Any]:
        """As JSON values, without the tasks, whose paths are nobody else's business."""
        learners = [learner if isinstance(learner, str) else repr(learner) for learner in self.learners]
        return self.model_dump(exclude={"tasks", "label", "learners"}) | {"learners": learners}

    def _check_names(self) -> None:
        for source in self.tasks or []:
            if not isinstance(source, str | PathLike | Dataset):
                raise MetaalError(
                    f"A dataset to train on is of type {type(source).__name__}. Give a file, a folder, a "
                    "name, or metaal.datasets.Dataset(name, X, y), with arrays of numbers and classes from 0."
                )
        if self.reward not in REWARDS[self.task]:
            raise unknown(f"{self.task} reward", self.reward, REWARDS[self.task])
        for flaw in self.flaws:
            pool_flaw(flaw, self.task)
        if sum(self.flaws.values()) > 1 + 1e-9:
            raise MetaalError(
                "An episode has one flaw at most, so the shares of `flaws` must sum to 1 or less."
            )
        for learner in self.learners:
            make_learner(learner, self.task)


def _read(path: str | PathLike[str]) -> dict[str, Any]:
    try:
        return tomllib.loads(Path(path).read_text(encoding="utf-8-sig"))
    except (OSError, ValueError) as error:
        raise MetaalError(
            f"Cannot read the environment file {path} as UTF-8 TOML: {error}. Check the path and the syntax."
        ) from error
