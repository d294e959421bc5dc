"""`ctypes` types as declarations of guest data.

The harness places their members by the guest compiler's rules. Where `ctypes` has placed them
otherwise, as it does with some bit-fields, values are held in a twin class that agrees.
"""

import ctypes
from collections.abc import Callable, Iterator
from functools import lru_cache
from typing import TYPE_CHECKING, Any, NamedTuple, TypeAlias, TypeVar, cast

from ._native import Error, Layout

if TYPE_CHECKING:
    CData: TypeAlias = (
        "ctypes._SimpleCData[Any] | ctypes.Array[Any] | ctypes.Structure | ctypes.Union"
    )
else:
    CData = ctypes._SimpleCData | ctypes.Array | ctypes.Structure | ctypes.Union

_Record = TypeVar("_Record", bound=ctypes.Structure | ctypes.Union)
_NUMBER_CODES = "?cbBhHiIlLqQfd"


class LayoutError(Error, TypeError):
    """A declaration is wrong. In a suite, that is no side's fault."""


class Form(NamedTuple):
    layout: Layout
    holder: Any
    """The class whose bytes are the guest's: the declared one, or its twin."""
    members: tuple["_Member", ...] = ()


class _Member(NamedTuple):
    name: str
    kind: Any
    width: int | None = None
    is_anonymous: bool = False
    bit: int = 0


def guest_struct(kind: type[_Record]) -> type[_Record]:
    """A class decorator, after which a struct's values have the guest compiler's layout."""
    holder: type[_Record] = form(kind).holder
    return holder


def _form(kind: Any) -> Form:
    """How the guest holds a type. One that means something only on the host is refused."""
    if not isinstance(kind, type):
        raise TypeError(f"expected a ctypes type, not {kind!r}")
    if issubclass(kind, ctypes.Array):
        array: Any = kind
        item = form(array._type_)
        holder = kind if item.holder is array._type_ else item.holder * array._length_
        return Form(Layout.array(item.layout, array._length_), holder)
    if issubclass(kind, ctypes.Structure | ctypes.Union):
        return _record(kind)
    code = getattr(kind, "_type_", None)
    is_swapped = getattr(kind, "__ctype_be__", None) is kind is not getattr(kind, "__ctype_le__", 0)
    if not isinstance(code, str) or code not in _NUMBER_CODES or is_swapped:
        raise _not_guest_data(kind)
    return Form(Layout.number(code, ctypes.sizeof(cast(Any, kind))), kind)


form: Callable[[Any], Form] = lru_cache(maxsize=1024)(_form)


def _not_guest_data(kind: type) -> LayoutError:
    return LayoutError(
        f"{kind.__name__} is not guest data: use ctypes' plain numbers, arrays and structs, and "
        "c_uint32 for a pointer"
    )


def _record(kind: Any) -> Form:
    owner = next((it for it in kind.__mro__ if vars(it).get("_fields_")), None)
    if owner is None:
        # ctypes takes a misspelt `_fields_` for an empty struct, which equals any other.
        raise LayoutError(f"{kind.__name__} has no `_fields_`")
    if hasattr(kind, "_swappedbytes_"):
        raise _not_guest_data(kind)
    if "_declared_" in vars(owner):
        return form(owner._declared_)._replace(holder=kind)

    anonymous = getattr(owner, "_anonymous_", ())
    members = [_Member(*it)._replace(is_anonymous=it[0] in anonymous) for it in owner._fields_]
    if getattr(owner.__base__, "_fields_", None):
        members.insert(0, _Member("", owner.__base__, is_anonymous=True))
    # An anonymous member's `_` only keeps its name out of the way. Its own members are compared.
    declared = [
        ("" if it.is_anonymous and it.name[:1] == "_" else it.name, form(it.kind).layout, it.width)
        for it in members
    ]
    pack, align = (getattr(owner, name, 0) or None for name in ("_pack_", "_align_"))
    is_union = issubclass(getattr(kind, "_declared_", kind), ctypes.Union)
    layout = Layout.record(declared, is_union, pack, align)
    placed = tuple(it._replace(bit=bit) for it, bit in zip(members, layout.places, strict=True))
    agrees = ctypes.sizeof(kind) == layout.size and all(_agrees(owner, it, placed) for it in placed)
    return Form(layout, kind if agrees else _twin(kind, layout.size, placed), placed)


def _agrees(kind: Any, member: _Member, members: tuple[_Member, ...]) -> bool:
    """Whether ctypes reads and writes a member where the guest does."""
    if form(member.kind).holder is not member.kind:
        return False
    if not member.name or [it for it in members if it.name == member.name][-1] is not member:
        return True  # It has no attribute of its own.
    offset, size = getattr(kind, member.name).offset, ctypes.sizeof(kind)
    if member.width is None:
        return bool(8 * offset == member.bit)
    if member.kind._type_ == "?" or not 0 <= offset <= size - ctypes.sizeof(member.kind):
        return False  # ctypes would go beyond the field, or even beyond the struct.
    # Python versions describe a bit-field differently, but all of them can fill one.
    filled = kind.from_buffer_copy(bytes(size))
    setattr(filled, member.name, -1)
    ones = (1 << member.width) - 1
    is_placed = int.from_bytes(bytes(filled), "little") == ones << member.bit
    return is_placed and getattr(filled, member.name) in (-1, ones)


def _reachable(members: tuple[_Member, ...], start: int = 0) -> Iterator[_Member]:
    for member in members:
        if member.name:
            yield member._replace(bit=start + member.bit)
        if member.is_anonymous:
            yield from _reachable(form(member.kind).members, start + member.bit)


def _positional(members: tuple[_Member, ...]) -> Iterator[str]:
    for member in members:
        yield from [member.name] if member.name else _positional(form(member.kind).members)


def _twin(kind: Any, size: int, members: tuple[_Member, ...]) -> type:
    """A union of padded members, with the methods of `kind`."""
    names = list(_positional(members))

    def init(self: Any, *values: Any, **named: Any) -> None:
        if len(values) > len(names):
            raise TypeError("too many initializers")
        ctypes.Union.__init__(self, **dict(zip(names, values, strict=False)), **named)

    own = (it for base in kind.__mro__[::-1] for it in vars(base).items() if _is_users(base))
    namespace = {"__init__": init} | {name: it for name, it in own if not _is_made(name, it)}
    fields: list[tuple[str, Any]] = []
    for member in {it.name: it for it in _reachable(members)}.values():
        if member.width:
            namespace[member.name] = _bit_field(member.bit, member.width, member.kind._type_)
            continue
        parts = [("_0", ctypes.c_char * (member.bit // 8)), (member.name, form(member.kind).holder)]
        padded = {"_pack_": 1, "_layout_": "ms", "_fields_": parts}
        fields.append((f"_at{len(fields)}", type("Padded", (ctypes.Structure,), padded)))
    namespace |= {
        "_declared_": kind,
        "_anonymous_": [name for name, _ in fields],
        "_fields_": [*fields, ("_bytes_", ctypes.c_uint8 * size)],
    }
    return type(kind.__name__, (ctypes.Union,), namespace)


def _is_users(base: type) -> bool:
    return base.__module__ not in ("_ctypes", "builtins")


def _is_made(name: str, attribute: object) -> bool:
    """Whether an attribute belongs to a class's layout, and so not in its twin."""
    settings = ("_pack_", "_align_", "_layout_", "__dict__", "__weakref__")
    is_ours = name == "__init__" and attribute.__module__ == __name__
    return is_ours or name in settings or type(attribute).__name__ == "CField"


def _bit_field(bit: int, width: int, code: str) -> property:
    span, shift, ones = slice(bit // 8, (bit + width + 7) // 8), bit % 8, (1 << width) - 1
    sign = 1 << width - 1 if code in "bhilq" else 0

    def read(self: Any) -> int:
        number = int.from_bytes(self._bytes_[span], "little") >> shift & ones
        return bool(number) if code == "?" else (number ^ sign) - sign

    def write(self: Any, value: int) -> None:
        number = bool(value) if code == "?" else value & ones
        merged = int.from_bytes(self._bytes_[span], "little") & ~(ones << shift) | number << shift
        self._bytes_[span] = merged.to_bytes(span.stop - span.start, "little")

    return property(read, write)


def layout_of(value: CData) -> Layout:
    """The layout of a value, whose bytes must be as the guest would have them."""
    layout, holder, _ = form(type(value))
    if holder is not type(value):
        raise LayoutError(
            f"ctypes does not lay {type(value).__name__} out as the guest's compiler does: "
            "declare the struct with the decorator `@shakedown.guest_struct`"
        )
    return layout


def sample(name: str, value: Any) -> tuple[Layout, bytes, tuple[int, int] | None]:
    """The layout, the bytes and, if it is or lies in what a machine read, the origin of a value."""
    if not isinstance(value, CData):
        raise TypeError(
            f"`{name}` holds a {type(value).__name__}, which cannot be compared: give integers, "
            "floats, ctypes values, or lists and dicts of them"
        )
    whole: Any = value
    while whole._b_base_ is not None:
        whole = whole._b_base_
    origin = getattr(whole, "_shakedown_origin", None)
    if origin and whole is not value:
        origin = (origin[0] + ctypes.addressof(value) - ctypes.addressof(whole), origin[1])
    return layout_of(value), bytes(value), origin
