"""A program with the attributes that scripts read, and the way back from any such object."""

from functools import cached_property, lru_cache
from typing import Any, NamedTuple

import shakedown
from shakedown._native import RAM_SIZE

_LOAD = 1


class Segment(NamedTuple):
    type: int
    offset: int
    vaddr: int
    filesz: int
    memsz: int


class Elf(NamedTuple):
    data: bytes
    segments: list[Segment]


class Overlay(NamedTuple):
    name: str
    base: int
    end: int
    data: bytes
    ctor_start: int
    ctor_end: int


class Program(shakedown.Program):
    """An executable, and perhaps the overlay `DATA/<NAME>.PRG` from beside it."""

    @cached_property
    def elf(self) -> Elf:
        """The file's bytes and its program headers."""
        data, headers = self._image.file()
        return Elf(data, [Segment(*header) for header in headers])

    @cached_property
    def overlay(self) -> Overlay | None:
        """The overlay, if one was named."""
        fields = self._image.overlay()
        return Overlay(*fields) if fields else None

    def u32(self, address: int) -> int:
        """The word at an address."""
        return int.from_bytes(self.read(address, 4), "little")

    def cstr(self, address: int, limit: int = 256) -> bytes:
        """The bytes up to the first zero, at most `limit` of them."""
        data = self.read(address, max(1, min(limit, RAM_SIZE - address)))
        return data[:limit].partition(b"\0")[0]


def loaded(program: Any) -> shakedown.Program:
    """Our own kind of program, from any object with `elf`, `overlay` and `gp`."""
    if isinstance(program, shakedown.Program):
        return program
    segments = [it for it in program.elf.segments if it.type == _LOAD and it.filesz]
    places = tuple((it.vaddr, it.offset, it.filesz) for it in segments)
    overlay = program.overlay
    overlays = () if overlay is None else ((overlay.base, bytes(overlay.data)),)
    return _from_parts(bytes(program.elf.data), places, overlays, program.gp)


# A script may make hundreds of machines from one program of several megabytes.
@lru_cache(maxsize=4)
def _from_parts(
    data: bytes,
    places: tuple[tuple[int, int, int], ...],
    overlays: tuple[tuple[int, bytes], ...],
    gp: int | None,
) -> shakedown.Program:
    segments = [(address, data[offset : offset + size]) for address, offset, size in places]
    return shakedown.Program.from_segments([*segments, *overlays], gp)
