"""Finding and loading policy files."""

from functools import lru_cache
from os import PathLike
from pathlib import Path

from metaal.errors import MetaalError
from metaal.policies.policy import Policy

SHIPPED = {"learned": "ppo.json", "ppo": "ppo.json", "lightgbm": "lightgbm.json"}
MAX_BYTES = 32 * 2**20


def load_policy(source: str | PathLike[str]) -> Policy:
    """Load a policy file, or a shipped policy by its name: "learned", "ppo" or "lightgbm"."""
    shipped = isinstance(source, str) and source in SHIPPED
    path = Path(__file__).parent / "pretrained" / SHIPPED[str(source)] if shipped else Path(source)
    if not path.is_file():
        raise MetaalError(
            f"There is no policy file at {path}. Check the path, or make one with `metaal train`."
        )
    if path.stat().st_size > MAX_BYTES:
        raise MetaalError(
            f"{path} is over {MAX_BYTES >> 20} MB, the limit for a policy file. Check the path."
        )
    return _parse(path.read_bytes(), str(path))


# `select` loads its policy on every call. Keyed by content, so that a retrained file is never stale.
_parse = lru_cache(maxsize=8)(Policy.from_json)
