"""The one way in which metaal compiles a function."""

from collections.abc import Callable
from typing import Any

from numba import njit


def compiled(**options: Any) -> Callable[[Callable[..., Any]], Any]:
    """numba's `njit`, which releases the GIL, and keeps the machine code on disk where it may write."""

    def decorate(function: Callable[..., Any]) -> Any:
        try:
            return njit(cache=True, nogil=True, **options)(function)
        except RuntimeError:  # Neither the package's folder nor the user's cache folder is writable.
            return njit(nogil=True, **options)(function)

    return decorate
