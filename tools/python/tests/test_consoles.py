"""The PS1 and the N64, whose memory lies elsewhere and, on the N64, is big-endian."""

import ctypes
import pickle
from ctypes import c_int16, c_uint8, c_uint16, c_uint32

import pytest

import eemu_rs
import shakedown
from guest import ROOT

FILES = ROOT / "harness/program/tests/files"


class Flags(ctypes.Structure):
    _fields_ = (("kind", c_uint8, 4), ("mode", c_uint8, 4), ("_spare", c_uint8), ("hp", c_int16))


@pytest.fixture
def n64():
    return shakedown.Machine(FILES / "cartridge.elf")


def test_typed_values_take_the_guests_order(n64):
    assert (n64.program.console, n64.program.byte_order) == ("N64", "big")
    assert list(n64.read("halves", c_uint16 * 2)) == [0x1234, 0x5678]
    flags = n64.read("halves", Flags)
    assert (flags.kind, flags.mode, flags._spare, flags.hp) == (1, 2, 0x34, 0x5678)
    n64.write("halves", Flags(7, 1, 2, -2))
    assert (n64.call("start"), n64.load("halves", 4)) == (0x7102, 0x7102FFFE)
    n64.store("halves", 2, 0x0304)
    assert n64.call("start") == 0x0304
    assert n64.load(n64.alloc(shakedown.Double(1.0)), 1) == 0x3F


def test_bytes_stay_raw(n64):
    address = n64.program.address("halves")
    assert n64.program.read(address, 2) == b"\x12\x34"
    assert memoryview(n64.mem)[address - 0x80000000] == 0x12
    assert len(n64.mem) == 8 << 20


def test_what_has_no_one_order_is_refused(n64):
    class Either(ctypes.Union):
        _fields_ = (("word", c_uint32), ("halves", c_uint16 * 2))

    with pytest.raises(TypeError, match="union"):
        n64.read("halves", Either)
    with pytest.raises(ValueError, match="big-endian"):
        n64.call("start", registers={"t0": b"\1\2"})
    with pytest.raises(Exception, match="has no N64"):
        eemu_rs.Machine(eemu_rs.Program(FILES / "cartridge.elf"))


def test_an_ambiguous_file_needs_its_console():
    with pytest.raises(shakedown.Error, match="PS1 or for MIPS32"):
        shakedown.Program(FILES / "r3000.o")
    program = pickle.loads(pickle.dumps(shakedown.Program(FILES / "r3000.o", console="ps1")))
    assert (program.console, shakedown.Machine(program).call("twice", [21])) == ("PS1", 42)
