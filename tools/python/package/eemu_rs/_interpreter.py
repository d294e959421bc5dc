"""`eemu`'s methods for single instructions, and the stepping that an override of one needs."""

from collections.abc import Callable, Iterable
from typing import Any, NoReturn, TypeAlias

from shakedown._base import Base, Place
from shakedown._native import RETURN_ADDRESS, Core

from . import _shared

Flow: TypeAlias = object
"""What follows an instruction: `None`, a branch's target, or `ANNUL` to skip the delay slot."""

_LIMIT = 5_000_000
_WORD = 0xFFFFFFFF
_COP1, _COP2, _MMI = 0x11, 0x12, 0x1C
_SINGLE = 0x10
# The other functions of that opcode belong to the second multiplier, and are `exec`'s.
_PARALLEL = frozenset((0x08, 0x09, 0x28, 0x29, 0x34, 0x36, 0x37, 0x3C, 0x3E, 0x3F))
_OPCODES = {"exec": (1 << 64) - 1, "cop1_s": 1 << _COP1, "cop2": 1 << _COP2, "mmi": 1 << _MMI}


class Interpreter(Base):
    """Runs in native code, but for the instructions whose method a script has replaced."""

    trace: Callable[[int, int | None, int, int], object] | None = None
    """Is given each step's pc, its word or `None` for a hook, and the next two pcs."""

    def exec(self, pc: int, w: int) -> Flow:
        """Runs the instruction `w` as if it stood at `pc`."""
        opcode = w >> 26
        if opcode == _COP2:
            return self.cop2(pc, w)
        if opcode == _MMI and w & 63 in _PARALLEL:
            return self.mmi(pc, w)
        if opcode == _COP1 and w >> 21 & 31 == _SINGLE:
            self.cop1_s(pc, w, w >> 16 & 31, w >> 11 & 31, w >> 6 & 31)
            return None
        return self._execute(pc, w, _shared.ANNUL)

    def cop2(self, pc: int, w: int) -> Flow:
        """Runs an instruction of VU0."""
        return self._execute(pc, w, _shared.ANNUL)

    def mmi(self, pc: int, w: int) -> Flow:
        """Runs a parallel instruction."""
        return self._execute(pc, w, _shared.ANNUL)

    def cop1_s(self, pc: int, w: int, ft: int, fs: int, fd: int) -> None:
        """Runs a float instruction on these registers."""
        self._execute(pc, w & ~0x1FFFC0 | ft << 16 | fs << 11 | fd << 6, None)

    def branch(self, pc: int, simm: int, cond: object, likely: bool = False) -> Flow:
        """What a conditional branch at `pc` gives."""
        not_taken = _shared.ANNUL if likely else None
        return pc + 4 * (simm + 1) & _WORD if cond else not_taken

    def ea(self, w: int) -> int:
        """The address that a load or a store uses."""
        return self.r[w >> 21 & 31] + (w & 0x7FFF) - (w & 0x8000) & _WORD

    def bad(self, pc: int, w: int) -> NoReturn:
        """Stops at an instruction that an override cannot run."""
        raise self._fault(f"{w:#010x} is not interpreted, at {pc:#010x}", pc)

    def call(  # type: ignore[override]
        self, addr: Place, args: Iterable[Any] = (), limit: int = _LIMIT, sp: int | None = None
    ) -> int:
        """Calls a guest function, perhaps on another stack, and gives the low 32 bits of `v0`."""
        if sp is None and not self._replaced():
            return Core.call(self, addr, args, limit)
        self._enter(addr, args)
        if sp is not None:
            self.set32(29, sp)
        self.run_until(addr, RETURN_ADDRESS, limit)
        return self.r[2] & _WORD

    def run_until(self, start: Place, until: Place, limit: int | None = None) -> None:
        """Runs from one address until the other is reached, with the registers as they are."""
        if opcodes := self._replaced():
            limit = _LIMIT if limit is None else limit
            self._step(self._resolve(start), self._resolve(until), limit, opcodes)
        else:
            Core.run_until(self, start, until, limit)

    def _replaced(self) -> int:
        """A bit for each opcode that must pass through Python."""
        kind = type(self)
        methods = kind.exec, kind.cop1_s, kind.cop2, kind.mmi
        if methods == _METHODS and not callable(self.trace) and _NAMES.isdisjoint(self.__dict__):
            return 0
        opcodes = _OPCODES["exec"] if callable(self.trace) else 0
        for (name, bits), method, ours in zip(_OPCODES.items(), methods, _METHODS, strict=True):
            opcodes |= bits if method is not ours or name in self.__dict__ else 0
        return opcodes

    def _step(self, pc: int, until: int, limit: int, opcodes: int) -> None:
        self.steps, following = 0, pc + 4 & _WORD
        while True:
            pc, following, word, hook = self._skip((pc, following), (until, limit, opcodes))
            if pc == until:
                return
            at = pc
            if self.steps > limit:
                raise self._fault(f"over the limit of {limit} steps at {pc:#010x}", pc)
            if hook is not None:
                self._serve(pc, hook)
                pc = self.r[31] & _WORD
                following = pc + 4 & _WORD
            elif (flow := self.exec(pc, word)) is None:
                pc, following = following, following + 4 & _WORD
            elif isinstance(flow, int):
                pc, following = following, flow & _WORD
            else:
                pc, following = following + 4 & _WORD, following + 8 & _WORD
            if callable(self.trace):
                self.trace(at, None if hook is not None else word, pc, following)

    def _serve(self, pc: int, hook: Any) -> None:
        if callable(hook):
            self.set32(2, hook(self, *(self.r[index] & _WORD for index in range(4, 8))))
        else:
            steps = self.steps
            Core.run_until(self, pc, self.r[31])
            self.steps = steps


_METHODS = Interpreter.exec, Interpreter.cop1_s, Interpreter.cop2, Interpreter.mmi
_NAMES = frozenset(_OPCODES)
