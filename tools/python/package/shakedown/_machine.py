"""An emulated CPU and its memory."""

import struct
import warnings
from collections.abc import Mapping
from typing import Any, Literal, Self, TypeAlias, TypeVar

from ._base import Base, Hook, Place
from ._native import Fault, Float, FloatModel
from ._numbers import Double, Quad
from ._program import Paths, Program, StrPath
from ._types import CData, form, layout_of

_Data = TypeVar("_Data", bound=CData)
_Stored: TypeAlias = "CData | Float | Double | Quad | bytes | bytearray"


def _bytes_of(value: _Stored, order: Literal["little", "big"]) -> bytes:
    if isinstance(value, Float):
        return value.bits.to_bytes(4, order)
    if isinstance(value, Double):
        return struct.pack(">d" if order == "big" else "<d", value)
    if isinstance(value, Quad):
        return value.to_bytes(16, order, signed=value < 0)
    if isinstance(value, CData):
        layout = layout_of(value)
        return layout.convert(bytes(value), True) if order == "big" else bytes(value)
    if not isinstance(value, bytes | bytearray):
        raise TypeError(f"expected a value with a size, such as c_int32(1) or bytes(16): {value!r}")
    return bytes(value)


class Machine(Base):
    """A program that is ready for calls: its imports are served, and its constructors have run.

    `hooks` are in place for the constructors. Wherever a machine takes an address, it also takes
    a name or `name+offset`.
    """

    def __init__(
        self,
        program: Program | StrPath,
        float: FloatModel | str = "console",
        *,
        overlay: Paths = None,
        library: Paths = None,
        hooks: Mapping[Any, Hook] | None = None,
        constructors: bool = True,
    ) -> None:
        if not isinstance(program, Program):
            program = Program(program, overlay, library=library)
        elif overlay or library:
            raise TypeError("give `overlay` and `library` to the Program, or give a path here")
        self.program, self.float = program, FloatModel(float)
        self._order = program.byte_order
        self._open(program._image, self.float, False)
        self._serve_imports()
        self.hooks.update(hooks or {})
        self._checkpoint()
        if constructors:
            self._construct()

    def _construct(self) -> None:
        try:
            self.run_constructors()
        except Fault as fault:
            # They may lack a hook that the caller is about to install, before running them itself.
            self._reset()
            advice = "pass the `hooks` that they need, or `constructors=False`"
            message = f"the constructors failed, and were undone: {advice}\n{fault}"
            warnings.warn(message, RuntimeWarning, stacklevel=3)
        self._checkpoint()

    @classmethod
    def _for_suite(cls, program: Program, float: FloatModel) -> Self:
        """A face for the machine that the harness has brought up, and lends to a suite."""
        machine = cls.__new__(cls)
        machine.program, machine.float = program, float
        machine._order = program.byte_order
        machine._open(program._image, float, False)
        return machine

    def read(self, place: Place, kind: type[_Data]) -> _Data:
        """A copy of the guest's value, as a `ctypes` type. A report can name its last writer."""
        layout, holder, _ = form(kind)
        data, origin = self._read(place, layout.size)
        if self._order == "big":
            data = layout.convert(data, False)
        value: _Data = holder.from_buffer_copy(data)
        vars(value)["_shakedown_origin"] = origin
        return value

    def write(self, place: Place, value: _Stored) -> None:
        """Stores a `ctypes` value, a `Float` or bytes."""
        self._write(place, _bytes_of(value, self._order))

    def c_string(self, place: Place) -> bytes:
        """The bytes up to the first zero."""
        return self._c_string(place)

    def alloc(self, value: _Stored) -> int:
        """Copies a value to fresh memory outside the program's own, and gives its address."""
        data = _bytes_of(value, self._order)
        address = self._alloc(len(data))
        self._write(address, data)
        return address

    def free(self, address: int) -> None:
        """Gives back what `alloc` gave. The end of a scenario does that too."""
        if not self._free(address):
            raise ValueError(f"no block starts at {address:#010x}")

    def run_constructors(self) -> None:
        """Calls the constructors of the overlay or the shared object, unless they have run."""
        for address in self._constructors():
            self.call(address)
        self._constructed()

    @property
    def rand_state(self) -> int:
        """The state behind the hook `"rand"`: the program's own, if it has `_impure_ptr`."""
        return self._generators()[0]

    @rand_state.setter
    def rand_state(self, state: int) -> None:
        self._generators(rand=state)

    @property
    def lrand48_state(self) -> int:
        """The state behind the hook `"lrand48"`."""
        return self._generators()[1]

    @lrand48_state.setter
    def lrand48_state(self, state: int) -> None:
        self._generators(lrand48=state)

    def checkpoint(self) -> None:
        """Makes the present state the one that `reset` returns to."""
        self._checkpoint()

    def reset(self) -> None:
        """Returns memory and registers to the last checkpoint, or to the start. Hooks stay."""
        self._reset()

    def __repr__(self) -> str:
        return f"<Machine of {self.program.name}, {self.float.name} floats>"
