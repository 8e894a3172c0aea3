"""Reading policy files."""

from functools import lru_cache
from pathlib import Path

from metaal.errors import MetaalError
from metaal.policies.policy import Policy

SHIPPED = Path(__file__).parent / "pretrained"
MAX_BYTES = 32 * 2**20


def read_policy(path: Path) -> Policy:
    if path.stat().st_size > MAX_BYTES:
        raise MetaalError(
            f"{path} is over {MAX_BYTES >> 20} MB, the limit for a policy file. Check the path."
        )
    return _parse(path.read_bytes(), str(path))


# `select` loads its policy on every call. Keyed by content, so that a retrained file is never stale.
_parse = lru_cache(maxsize=8)(Policy.from_json)
