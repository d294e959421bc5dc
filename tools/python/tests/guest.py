"""A few R5900 instructions, and programs as the scripts' own loader makes them."""

import struct
import subprocess
import sys
from pathlib import Path
from textwrap import dedent
from types import SimpleNamespace

import eemu_rs

ROOT = Path(__file__).resolve().parents[3]
CODE, HOOKED, DATA, GP = 0x100000, 0x180000, 0x200000, 0x123450
V0, A0, A1, S0, SP, RA = 2, 4, 5, 16, 29, 31
NOP = 0


def special(function, rd=0, rs=0, rt=0):
    return rs << 21 | rt << 16 | rd << 11 | function


def move(rd, rs):
    return special(0x2D, rd, rs)


def addiu(rt, rs, value):
    return 9 << 26 | rs << 21 | rt << 16 | value & 0xFFFF


def jr(rs):
    return special(8, rs=rs)


def jal(address):
    return 3 << 26 | address >> 2


def returning(value):
    return [jr(RA), addiu(V0, 0, value)]


# Returns HOOKED(a0 + 1, ...) + 1. The argument is set in the delay slot.
CALLER = [move(S0, RA), jal(HOOKED), addiu(A0, A0, 1), jr(S0), addiu(V0, V0, 1)]
FOREVER = [0x1000FFFF, NOP]


def words(code):
    return struct.pack(f"<{len(code)}I", *code)


def duck(code, symbols=None, **attributes):
    """An object with just the attributes that a machine may read."""
    data, symbols = b"head" + words(code), symbols or {}
    segments = [
        SimpleNamespace(type=1, offset=4, vaddr=CODE, filesz=len(data) - 4),
        SimpleNamespace(type=0x70000000, offset=0, vaddr=DATA, filesz=4),
        SimpleNamespace(type=1, offset=0, vaddr=0x70000000, filesz=0),
    ]
    return SimpleNamespace(
        elf=SimpleNamespace(data=data, segments=segments),
        symbol_named=lambda name: SimpleNamespace(value=symbols[name]) if name in symbols else None,
        **{"overlay": None, "gp": GP, **attributes},
    )


def machine(code=(), **keywords):
    return eemu_rs.Machine(duck(code, **keywords))


def python(script, *arguments, cwd=None):
    """The output of a script in a new interpreter, which can import these helpers."""
    script = f"import sys; sys.path.append({str(Path(__file__).parent)!r})\n{dedent(script)}"
    command = [sys.executable, "-c", script, *arguments]
    done = subprocess.run(command, cwd=cwd, capture_output=True, text=True, timeout=120)
    assert done.returncode == 0, done.stderr
    return done.stdout
