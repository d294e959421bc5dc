"""An executable with its overlay and symbols."""

from collections.abc import Iterable
from functools import partial
from os import PathLike, fspath
from typing import Any, Literal, NamedTuple, Self, TypeAlias

from ._native import Image

StrPath: TypeAlias = str | PathLike[str]
Paths: TypeAlias = StrPath | Iterable[StrPath] | None


def path_list(paths: Paths) -> list[StrPath]:
    """One path, several or none, as a list."""
    return [paths] if isinstance(paths, str | PathLike) else list(paths or ())


class Symbol(NamedTuple):
    """A name for an address. Its size is 0 if unknown."""

    name: str
    address: int
    size: int
    kind: str

    @property
    def value(self) -> int:
        """The address, by its ELF name."""
        return self.address

    def __repr__(self) -> str:
        return f"Symbol({self.name!r}, {self.address:#010x}, size={self.size}, kind={self.kind!r})"


class Program:
    """The starting state of a machine, and the names for its addresses.

    `overlay` is an overlay's name or file, `symbols` a symbol file, and `library` a shared object
    that serves imports. Each may be a list. `ram` is a dump or a save state to start from.
    `console` is `"ps2"`, `"ps1"`, `"n64"` or `"mips32"`, for a file that does not say. A program
    pickles as these arguments.
    """

    _image: Image
    _recipe: tuple[Any, tuple[Any, ...]] | None = None

    def __init__(
        self,
        elf_path: StrPath,
        overlay: Paths = None,
        symbols: Paths = None,
        ram: StrPath | None = None,
        *,
        library: Paths = None,
        console: str | None = None,
    ) -> None:
        overlays, libraries = [fspath(it) for it in path_list(overlay or None)], path_list(library)
        arguments = (elf_path, overlays, path_list(symbols), ram)
        self._image = Image.open(*arguments, libraries, console)
        chosen = {"console": console} if console else {}
        self._recipe = (partial(type(self), library=libraries, **chosen), arguments)

    @classmethod
    def from_segments(
        cls,
        segments: Iterable[tuple[int, bytes]],
        gp: int | None = None,
        abi: Literal["eabi64", "n32", "o32", "o32-soft", "o32-big"] = "eabi64",
    ) -> Self:
        """A program of raw bytes, each at its address. It has no symbols."""
        arguments = ([(address, bytes(data)) for address, data in segments], gp, abi)
        program = cls._wrap(Image.from_segments(*arguments))
        program._recipe = (cls.from_segments, arguments)
        return program

    @classmethod
    def _wrap(cls, image: Image) -> Self:
        program = cls.__new__(cls)
        program._image = image
        return program

    @property
    def name(self) -> str:
        """The path as it was given."""
        return self._image.name

    @property
    def sha256(self) -> str:
        """The hash of the executable, the overlay and the RAM dump, as reports give it."""
        return self._image.sha256

    @property
    def abi(self) -> str:
        """`eabi64` or `n32` for the PS2, `o32` for MIPS32, `o32-soft` or `o32-big`."""
        return self._image.abi

    @property
    def console(self) -> str:
        """`PS2`, `PS1`, `N64` or `MIPS32`."""
        return self._image.console

    @property
    def byte_order(self) -> Literal["little", "big"]:
        """The order of the bytes in its memory, as `int.from_bytes` takes it."""
        return self._image.byte_order

    @property
    def entry(self) -> int:
        """The address at which the program starts."""
        return self._image.entry

    @property
    def gp(self) -> int | None:
        """The value of `$gp`, if it is known."""
        return self._image.gp

    def address(self, place: str) -> int:
        """Resolves a name, a C++ name or `name+offset`. An unknown one raises `Error`."""
        return self._image.address(place)

    def symbol_named(self, name: str) -> Symbol | None:
        """The symbol with this name or C++ name, if there is one."""
        row = self._image.find_symbol(name)
        return Symbol(*row) if row else None

    def name_at(self, address: int) -> str | None:
        """An address as `name` or `name+0x10`, if it lies in a symbol."""
        return self._image.name_at(address)

    def search(self, pattern: str = "") -> list[Symbol]:
        """The symbols whose name contains `pattern`, by address. `*` stands for any text."""
        return [Symbol(*row) for row in self._image.search(pattern)]

    def read(self, address: int | str, length: int) -> bytes:
        """Bytes of RAM, as a new machine has them."""
        if isinstance(address, str):
            address = self.address(address)
        return self._image.read(address, length)

    def __reduce__(self) -> tuple[Any, tuple[Any, ...]]:
        if self._recipe is None:
            raise TypeError("the program of a suite's machine cannot be pickled")
        return self._recipe

    def __repr__(self) -> str:
        return f"<Program {self.name} ({self.abi})>"
