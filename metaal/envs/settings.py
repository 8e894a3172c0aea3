"""What an environment is made of, and its TOML form."""

import tomllib
from functools import cached_property
from os import PathLike
from pathlib import Path
from typing import Annotated, Any, Self

import numpy as np
from pydantic import BaseModel, ConfigDict, Field, ValidationError, field_validator

from metaal.datasets import Dataset
from metaal.datasets.loading import load_datasets
from metaal.datasets.practice import PRACTICE
from metaal.datasets.sources import BUNDLED
from metaal.errors import MetaalError, unknown
from metaal.jobs import Job, make_job
from metaal.objectives.objective import metric_name
from metaal.simulation import pool_flaw

USUAL_LABELS = 160
Share = Annotated[float, Field(ge=0, le=1)]


class Settings(BaseModel):
    """Make them with `of`, which fills in the defaults that depend on the job."""

    model_config = ConfigDict(extra="forbid", frozen=True)

    task: str = "classification"
    suggestions: bool | str = False
    """To practice checking suggestions: the column that holds them, or True for made-up ones."""
    find: Any = None
    """The class to find. A dataset that lacks it gets one of its own classes made rare."""
    tasks: Any = None
    """Files, folders, bundled names, `openml:NAME`, `(X, y)` or DataFrames. By default, the bundled sets."""
    label: str = "label"
    ignore: list[str] = Field(default_factory=list)
    group: str | None = None
    embed: str | Path | None = None
    reading: Any = None
    features: Any = None
    """A dict of functions to add, or a list of all the features to show."""
    signals: list[str] = Field(default_factory=list)
    cost: str | None = None
    priced: Share = 0
    """The share of episodes whose rows get made-up costs."""
    synthetic: Share = 0.35
    """The share of episodes on made-up tasks. With `tasks=[]`, all are."""
    vary: bool = True
    """Whether to drop columns, and merge or thin classes, so that few datasets give many tasks."""
    flaws: dict[str, Share] = Field(default_factory=dict)
    """The share of episodes with each flaw."""
    learners: list[Any] = Field(min_length=1)
    """Names or estimators. Each episode draws one."""
    budget: Annotated[int, Field(ge=1)] | Annotated[float, Field(gt=0, allow_inf_nan=False)] | None = None
    """In labels, or in the units of the cost. By default, what 160 rows cost on average."""
    batch_size: int = Field(default=10, ge=1, le=1000)
    long_jobs: Share = 0
    """The share of episodes whose budget and batches are two to six times as large."""
    reward: Any
    """A name, or a function of `(y_true, y_predicted)`."""
    pool_size: int = Field(default=1500, ge=2, le=1_000_000)
    test_size: int = Field(default=1500, ge=1, le=1_000_000)

    @field_validator("learners", "ignore", "signals", mode="before")
    @classmethod
    def _one_is_a_list(cls, given: Any) -> Any:
        return given if isinstance(given, list | tuple) else [given]

    @classmethod
    def of(cls, definition: "str | PathLike[str] | Settings | None" = None, /, **changes: Any) -> Self:
        """Checked settings, from a TOML file or other settings if given, with `changes` on top."""
        if isinstance(definition, Settings):
            given = {name: getattr(definition, name) for name in cls.model_fields} | changes
        else:
            given = (_read(definition) if definition else {}) | changes
        try:
            settings = cls(**_defaults(given) | given)
        except ValidationError as error:
            first = error.errors()[0]
            if first["type"] == "extra_forbidden":
                raise unknown("environment setting", first["loc"][0], cls.model_fields) from error
            raise MetaalError(
                f"The setting {first['loc'][0]} is {first['input']!r}. {first['msg']}."
            ) from error
        settings._check()
        return settings

    @cached_property
    def job(self) -> Job:
        return _plain_job(dict(self)).with_features(self.features)

    def loaded(self) -> Self:
        """With each of `tasks` read into a `Dataset`."""
        sources = BUNDLED.get(self.task, []) if self.tasks is None else self.tasks
        if _is_empty(sources):
            return self.of(self, tasks=[])
        if isinstance(sources, list) and all(isinstance(source, Dataset) for source in sources):
            return self
        options = {name: getattr(self, name) for name in ("group", "signals", "cost", "embed", "reading")}
        options["suggestions"] = self.suggestions if isinstance(self.suggestions, str) else None
        return self.of(self, tasks=load_datasets(sources, self.label, self.job, self.ignore, **options))

    def feature_names(self) -> list[str]:
        """The columns of an observation but the last. The datasets must be loaded."""
        samples = self.tasks[:1] or [PRACTICE[self.job.name].made_up(np.random.default_rng(0), 200)]
        has_cost = bool(self.priced) or samples[0].prices is not None
        return self.job.features.shown([dataset.signals for dataset in self.tasks], has_cost)

    def described(self) -> dict[str, Any]:
        """As JSON values, without the datasets, whose paths are nobody else's business."""
        learners = [learner if isinstance(learner, str) else repr(learner) for learner in self.learners]
        unsaid = {"tasks", "label", "ignore", "embed", "reading", "features", "learners", "reward"}
        return self.model_dump(exclude=unsaid) | {"learners": learners, "reward": metric_name(self.reward)}

    def _check(self) -> None:
        rewards = self.job.objective.rewards
        if not callable(self.reward) and (not isinstance(self.reward, str) or self.reward not in rewards):
            raise unknown(f"{self.job.name} reward", self.reward, rewards)
        for flaw in self.flaws:
            pool_flaw(flaw, self.job)
        if sum(self.flaws.values()) > 1 + 1e-9:
            raise MetaalError(
                "An episode has one flaw at most, so the shares of `flaws` must sum to 1 or less."
            )
        for learner in self.learners:
            self.job.make_learner(learner)
        if (self.signals or self.cost) and (self.synthetic or self.tasks is None or _is_empty(self.tasks)):
            raise MetaalError(
                "Made-up and bundled tasks have no column for a signal or a cost. "
                "Give datasets that have it, and leave `synthetic` at 0."
            )


def _plain_job(given: dict[str, Any]) -> Job:
    task = given.get("task", "classification")
    return make_job(task, suggestions=bool(given.get("suggestions")), find=given.get("find"))


def _defaults(given: dict[str, Any]) -> dict[str, Any]:
    job = _plain_job(given)
    defaults = {"learners": list(job.practice_learners), "reward": next(iter(job.objective.rewards))}
    has_own_features = job.features.customized(given.get("features")).own_functions
    reads_own_data = (
        has_own_features or callable(given.get("reward")) or given.get("signals") or given.get("cost")
    )
    has_own_suggestions = isinstance(given.get("suggestions"), str)
    if (reads_own_data or has_own_suggestions) and given.get("tasks") is not None:
        # The user's columns and classes mean something, which made-up and varied tasks would lose.
        return defaults | {"synthetic": 0, "vary": False}
    return defaults


def _is_empty(tasks: Any) -> bool:
    return isinstance(tasks, list) and not tasks


def _read(path: str | PathLike[str]) -> dict[str, Any]:
    try:
        return tomllib.loads(Path(path).read_text(encoding="utf-8-sig"))
    except (OSError, ValueError) as error:
        raise MetaalError(
            f"Cannot read the environment file {path} as UTF-8 TOML: {error}. Check the path and the syntax."
        ) from error
