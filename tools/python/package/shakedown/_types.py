"""`ctypes` types as descriptions of guest data."""

import ctypes
import sys
from functools import lru_cache
from typing import TYPE_CHECKING, Any, TypeAlias

from ._native import Layout

if TYPE_CHECKING:
    CData: TypeAlias = (
        "ctypes._SimpleCData[Any] | ctypes.Array[Any] | ctypes.Structure | ctypes.Union"
    )
else:
    CData = ctypes._SimpleCData | ctypes.Array | ctypes.Structure | ctypes.Union

_NUMBER_CODES = "?cbBhHiIlLqQfd"


def require_guest_type(kind: Any) -> None:
    """Refuses a type that means something only on the host, such as a pointer."""
    _layout(kind)


@lru_cache(maxsize=1024)
def _layout(kind: Any) -> Layout:
    if not isinstance(kind, type):
        raise TypeError(f"expected a ctypes type, not {kind!r}")
    if issubclass(kind, ctypes.Array):
        array: Any = kind
        return Layout.array(_layout(array._type_), array._length_, ctypes.sizeof(array._type_))
    if issubclass(kind, ctypes.Structure | ctypes.Union):
        if not (fields := _fields(kind)):
            # ctypes takes a misspelt `_fields_` for an empty struct, which equals any other.
            raise TypeError(f"{kind.__name__} has no `_fields_`")
        return Layout.structure([_member(kind, *it) for it in _compared(fields)])
    return _number(kind, None)


def _fields(struct: type[Any]) -> list[Any]:
    return [it for base in struct.__mro__[::-1] for it in vars(base).get("_fields_", ())]


def _compared(fields: list[Any]) -> list[Any]:
    return [it for it in fields if not it[0].startswith("_")]


@lru_cache(maxsize=1024)
def _require_compared(kind: Any) -> None:
    """Refuses a struct, at any depth, that would be equal whatever it held."""
    if issubclass(kind, ctypes.Array):
        _require_compared(kind._type_)
    elif fields := _fields(kind):
        if not _compared(fields):
            raise TypeError(f"{kind.__name__} compares nothing: all of its fields start with `_`")
        for field in _compared(fields):
            _require_compared(field[1])


def _member(
    struct: type[Any], name: str, kind: Any, width: int | None = None
) -> tuple[str, int, Layout]:
    offset = getattr(struct, name).offset
    if width is None:
        return name, offset, _layout(kind)
    # Python versions describe a bit-field differently, but all of them can fill one.
    filled = struct()
    setattr(filled, name, -1)
    return name, offset, _number(kind, int.from_bytes(bytes(filled)[offset:], sys.byteorder))


def _number(kind: type[Any], mask: int | None) -> Layout:
    code = getattr(kind, "_type_", None)
    is_swapped = getattr(kind, "__ctype_be__", None) is kind is not getattr(kind, "__ctype_le__", 0)
    if not isinstance(code, str) or code not in _NUMBER_CODES or is_swapped:
        raise TypeError(
            f"{kind.__name__} is not guest data: use ctypes' little-endian numbers, arrays and "
            "structs, and c_uint32 for a pointer"
        )
    size = ctypes.sizeof(kind)
    return Layout.number(code, size, mask or (1 << 8 * size) - 1)


def sample(name: str, value: Any) -> tuple[Layout, bytes, tuple[int, int] | None]:
    """The layout, the bytes and, if it is or lies in what a machine read, the origin of a value."""
    if not isinstance(value, CData):
        raise TypeError(
            f"`{name}` holds a {type(value).__name__}, which cannot be compared: give integers, "
            "floats, ctypes values, or lists and dicts of them"
        )
    _require_compared(type(value))
    whole: Any = value
    while whole._b_base_ is not None:
        whole = whole._b_base_
    origin = getattr(whole, "_shakedown_origin", None)
    if origin and whole is not value:
        origin = (origin[0] + ctypes.addressof(value) - ctypes.addressof(whole), origin[1])
    return _layout(type(value)), bytes(value), origin
