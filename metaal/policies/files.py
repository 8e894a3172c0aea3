"""Finding and loading policy files."""

from functools import lru_cache
from os import PathLike
from pathlib import Path

from metaal.arrays import TaskKind
from metaal.errors import MetaalError, unknown
from metaal.policies.policy import Policy

SHIPPED: dict[TaskKind, dict[str, str]] = {
    "classification": {
        "learned": "network.json",
        "network": "network.json",
        "ppo": "ppo.json",
        "lightgbm": "lightgbm.json",
    },
    "regression": {"learned": "regression.json"},
}
MAX_BYTES = 32 * 2**20


def load_policy(source: str | PathLike[str], task: TaskKind = "classification") -> Policy:
    """Load a policy file, or by its name a policy that is shipped for `task`, such as "learned"."""
    if task not in SHIPPED:
        raise unknown("task", task, SHIPPED)
    shipped = SHIPPED[task].get(source) if isinstance(source, str) else None
    path = Path(__file__).parent / "pretrained" / shipped if shipped else Path(source)
    if not path.is_file():
        raise MetaalError(
            f"There is no policy file at {path}. Check the path, make one with `metaal train`, "
            f"or name a shipped policy: {', '.join(SHIPPED[task])}."
        )
    if path.stat().st_size > MAX_BYTES:
        raise MetaalError(
            f"{path} is over {MAX_BYTES >> 20} MB, the limit for a policy file. Check the path."
        )
    return _parse(path.read_bytes(), str(path))


def policy_for(task: TaskKind, source: str | PathLike[str] | Policy) -> Policy:
    policy = source if isinstance(source, Policy) else load_policy(source, task)
    if policy.task != task:
        raise MetaalError(
            f"That is a {policy.task} policy. For {task}, use `learned` or train one with --task {task}."
        )
    return policy


# `select` loads its policy on every call. Keyed by content, so that a retrained file is never stale.
_parse = lru_cache(maxsize=8)(Policy.from_json)
