"""Fitted objects as data: a zip file of JSON and numpy arrays, never a pickle.

Only classes marked `@storable` can be stored, and reading one sets its attributes and nothing else. A
class's stored name and its attributes are therefore part of the file format.
"""

import io
import json
import re
import zipfile
import zlib
from collections.abc import Callable
from functools import cached_property
from importlib import import_module
from typing import Any, TypeVar

import numpy as np
from scipy import sparse

from metaal.arrays import Array
from metaal.errors import MetaalError

MAX_BYTES = 2**31
"""Of the unpacked content."""
T = TypeVar("T", bound=type)

_CLASSES: dict[str, type] = {}
_SIGNS_OF_DAMAGE = (
    *(zipfile.BadZipFile, zlib.error, OSError, EOFError),
    *(AttributeError, ImportError, LookupError, RuntimeError, TypeError, ValueError),
)


class NotStorableError(MetaalError):
    """Raised for an object that is not plain data."""


def storable(name: str) -> Callable[[T], T]:
    """Lets instances be stored under `name`, without their cached properties.

    A class may define `__getstate__` and `__setstate__`, and should check in the latter whatever would do
    harm if it were wrong, such as the indexes that compiled code follows.
    """

    def register(cls: T) -> T:
        _CLASSES[name] = cls
        return cls

    return register


def dumps(value: Any) -> bytes:
    arrays: list[Array] = []
    content = json.dumps(_to_json(value, arrays))
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        archive.writestr(zipfile.ZipInfo("content.json"), content)
        for number, array in enumerate(arrays):
            with archive.open(f"{number}.npy", "w") as member:
                np.save(member, array, allow_pickle=False)
    return buffer.getvalue()


def loads(stored: bytes, name: str = "The stored model") -> Any:
    """Imports the modules of metaal that the stored classes live in, and no others."""
    try:
        with zipfile.ZipFile(io.BytesIO(stored)) as archive:
            if sum(member.file_size for member in archive.infolist()) > MAX_BYTES:
                raise ValueError(f"it unpacks to over {MAX_BYTES >> 30} GB")
            return _from_json(json.loads(archive.read("content.json")), archive)
    except MetaalError:
        raise
    except _SIGNS_OF_DAMAGE as error:
        raise MetaalError(f"{name} is damaged, or is not of this kind ({error}). Make it again.") from error


def _to_json(value: Any, arrays: list[Array]) -> Any:
    """Whatever is no JSON scalar or list becomes an object with one key, which says what it is."""
    if isinstance(value, np.ndarray) and value.dtype == object:
        return {"objects": _to_json(value.ravel().tolist(), arrays)}
    if isinstance(value, np.ndarray | np.generic):
        arrays.append(np.asarray(value))
        return {"array": len(arrays) - 1}
    if value is None or isinstance(value, bool | int | float | str):
        return value
    if isinstance(value, list):
        return [_to_json(item, arrays) for item in value]
    if type(value) is tuple:
        return {"tuple": _to_json(list(value), arrays)}
    if isinstance(value, dict):
        return {"dict": _to_json([list(item) for item in value.items()], arrays)}
    if isinstance(value, slice):
        return {"slice": _to_json([value.start, value.stop, value.step], arrays)}
    if sparse.issparse(value):
        rows = value.tocsr()
        return {"sparse": _to_json([rows.data, rows.indices, rows.indptr, rows.shape], arrays)}
    return {"object": [_stored_name(type(value)), type(value).__module__, _to_json(_state(value), arrays)]}


def _stored_name(cls: type) -> str:
    for name, registered in _CLASSES.items():
        if registered is cls:
            return name
    raise NotStorableError(f"A {cls.__name__} can't be stored as data.")


def _state(instance: Any) -> dict[str, Any]:
    return {
        name: value
        for name, value in (instance.__getstate__() or {}).items()
        if not isinstance(getattr(type(instance), name, None), cached_property)
    }


def _from_json(value: Any, archive: zipfile.ZipFile) -> Any:
    if isinstance(value, list):
        return [_from_json(item, archive) for item in value]
    if not isinstance(value, dict):
        return value
    [(kind, content)] = value.items()
    if kind == "array":
        array = np.load(io.BytesIO(archive.read(f"{content}.npy")), allow_pickle=False)
        return array if array.ndim else array[()]
    return _BUILDERS[kind](_from_json(content, archive))


def _instance(parts: list[Any]) -> Any:
    name, module, state = parts
    if name not in _CLASSES and re.fullmatch(r"metaal(\.[a-z]\w*)+", module):
        import_module(module)
    instance: Any = object.__new__(_CLASSES[name])
    if hasattr(instance, "__setstate__"):
        instance.__setstate__(state)
    else:
        vars(instance).update(state)
    return instance


def _sparse(parts: list[Any]) -> sparse.csr_array:
    matrix = sparse.csr_array(tuple(parts[:3]), shape=parts[3])
    matrix.check_format()
    return matrix


_BUILDERS: dict[str, Callable[[Any], Any]] = {
    "objects": lambda items: np.fromiter(items, object),
    "tuple": tuple,
    "dict": dict,
    "slice": lambda bounds: slice(*bounds),
    "sparse": _sparse,
    "object": _instance,
}
