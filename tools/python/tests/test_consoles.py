"""The PS1 and the N64, whose memory lies elsewhere and, on the N64, is big-endian."""

import ctypes
import pickle
import struct
from ctypes import c_int16, c_int32, c_int64, c_uint8, c_uint16, c_uint32

import pytest

import eemu_rs
import shakedown
from guest import ROOT

FILES = ROOT / "harness/program/tests/files"
GUESTS = ROOT / "harness/diff/tests/guest"
BRIEF = {"runs": 1, "frames": 20, "search": 1, "shrink": False}
both = pytest.mark.parametrize("elf", [GUESTS / "ps1.elf", GUESTS / "n64.elf"], ids=["ps1", "n64"])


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


def test_a_suite_may_name_its_console():
    def twice(n: c_int16, calls: ctypes.POINTER(c_int32)) -> int:
        calls[0] += 1
        return 2 * (n + calls[0] - 1)

    options = {"globals": {"calls": "calls"}, "ranges": {"*": range(999)}, "console": "ps1"}
    test = shakedown.Function(FILES / "r3000.o", "twice", twice, **options)
    assert shakedown.run(test, **BRIEF)
    test.console = None
    assert shakedown.run(test, console="ps1", **BRIEF)


def test_a_suite_starts_from_a_dump_of_ram(tmp_path):
    program = shakedown.Program(FILES / "r3000.o", console="ps1")
    machine = shakedown.Machine(program)
    machine.write("calls", c_int32(5))
    (dump := tmp_path / "ram.bin").write_bytes(bytes(machine.mem))

    def twice(n: c_int16) -> int:
        return 2 * (n + 5)

    test = shakedown.Function(FILES / "r3000.o", "twice", twice, console="ps1", ignore="calls")
    once = {"runs": 2, "frames": 1, "search": 0}
    assert shakedown.run(test, ram=dump, **once)
    assert shakedown.run(test, **once).status == "diverged"


@shakedown.guest_struct
class Actor(ctypes.Structure):
    _fields_ = (
        *(("alive", c_uint8, 1), ("_dirty", c_uint8, 1), ("mode", c_uint8, 3)),
        *(("kind", c_uint8), ("hp", c_int16)),
        *(("level", c_uint32, 12), ("score", c_uint32, 20), ("total", c_int64)),
    )


class Enemy(ctypes.Structure):
    _fields_ = (("hp", c_int16), ("kind", c_uint8), ("_unused", c_uint8), ("speed", c_int32 * 2))


@both
def test_one_function_with_bit_fields(elf):
    def promote(it: Actor, by: int) -> None:
        it.alive, it.mode, it.level = by & 1, (it.mode + 1) % 8, (it.level + by) % 4096
        it.hp ^= 0x0102
        it.total ^= it.score

    def idle(it: Actor) -> None:
        pass

    shakedown.assert_equal(shakedown.Function(elf, "promote", promote), **BRIEF)
    assert shakedown.run(shakedown.Function(elf, "promote", idle), **BRIEF).status == "diverged"
    for name in "touch", "clean":
        report = shakedown.run(shakedown.Function(elf, name, idle), **BRIEF)
        assert [it.subject for it in report.reasons] == ["it._dirty"]


class Hits(shakedown.Suite):
    name = "hits"

    def __init__(self, program, factor=3, hp=100):
        super().__init__(lambda _: HitsPort(factor, hp))
        self.program = program

    def draw(self, random):
        while True:
            yield [random.randrange(60)]

    def apply(self, m, damage, out):
        m.call("hit", [damage])
        out.add("enemy", m.read("enemy", Enemy))
        out.add("hits", m.load("hits", 2))


class HitsPort:
    def __init__(self, factor, hp):
        self.enemy, self.hits, self.factor = Enemy(hp, 2, 0, (0x01020304, -5)), 0, factor

    def apply(self, damage, out):
        self.enemy.hp = self.enemy.hp - damage if self.enemy.hp > damage else 100
        self.enemy.speed[1] = self.enemy.speed[1] * self.factor + damage
        self.hits = (self.hits + 0x0101) & 0xFFFF
        out.add("enemy", self.enemy)
        out.add("hits", self.hits)


@both
def test_a_whole_suite_and_its_recording(elf, tmp_path):
    shakedown.assert_equal(Hits(elf), **BRIEF)
    assert "hit+0x" in str(shakedown.run(Hits(elf, 2), **BRIEF))
    shakedown.record(Hits(elf), tmp_path / "hits.rec", runs=1, frames=20, search=1)
    assert shakedown.check(tmp_path / "hits.rec", Hits(elf))
    assert not shakedown.check(tmp_path / "hits.rec", Hits(elf, 2))


@pytest.mark.parametrize(("name", "reverses"), [("ps1", False), ("n64", False), ("n64", True)])
def test_a_suite_starts_from_a_dump(name, reverses, tmp_path):
    m = shakedown.Machine(GUESTS / f"{name}.elf")
    m.store("enemy", 2, 1234)
    dump = bytes(m.mem)
    if reverses:
        words = f"{len(dump) // 4}I"
        dump = struct.pack(f"<{words}", *struct.unpack(f">{words}", dump))
    (tmp_path / "ram.bin").write_bytes(dump)
    program = shakedown.Program(GUESTS / f"{name}.elf", ram=tmp_path / "ram.bin")
    shakedown.assert_equal(Hits(program, hp=1234), **BRIEF)


def test_a_suite_runs_on_a_psx_exe(tmp_path):
    elf, start = shakedown.Program(GUESTS / "ps1.elf"), 0x80010000
    header = b"PS-X EXE" + struct.pack("<8x4I", elf.address("mix"), 0, start, 0x800)
    (tmp_path / "SLUS_000.00").write_bytes(header.ljust(0x800, b"\0") + elf.read(start, 0x800))
    names = "".join(f"{it} = {elf.address(it):#x};\n" for it in ("hit", "enemy", "hits"))
    (tmp_path / "symbol_addrs.txt").write_text(names)
    program = shakedown.Program(tmp_path / "SLUS_000.00", symbols=tmp_path / "symbol_addrs.txt")
    shakedown.assert_equal(Hits(program), **BRIEF)


def test_a_float_computes_as_the_n64_does():
    def lerp(a: shakedown.Float, b: shakedown.Float, t: shakedown.Float) -> shakedown.Float:
        return a + (b - a) * t

    ranges = {"*": [(-1e6, -1e-6), (0.0, 0.0), (1e-6, 1e6)]}
    assert shakedown.run(
        shakedown.Function(GUESTS / "n64.elf", "lerp", lerp, ranges=ranges), runs=1
    )
