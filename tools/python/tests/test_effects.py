"""What a suite in Python has to observe or waive."""

import struct
import subprocess
import sys
from ctypes import Structure, c_float, c_int32, c_uint32

import pytest

import shakedown
from enemy import EXAMPLE, Game, Port

SMALL = {"runs": 2, "frames": 50}
SPEED = "enemy+4..enemy+8"


class Hp(Structure):
    _fields_ = [("hp", c_int32), ("_speed", c_float)]


class HpPort(Port):
    def apply(self, hit, out):
        self.hp = self.hp - hit["damage"] if self.hp > hit["damage"] else 100
        out.add("enemy", {"hp": self.hp})


def observing(read):
    class Partial(Game):
        def apply(self, m, hit, out):
            m.call("enemy_hit", [hit["damage"], hit["push"]])
            out.add("enemy", read(m))

    return Partial(HpPort)


@pytest.mark.parametrize(
    ("read", "subject"),
    [
        (lambda m: m.read("enemy", Hp), "enemy._speed"),
        (lambda m: {"hp": m.load("enemy", 4)}, "enemy"),
        (lambda m: {"hp": m.read("enemy", Hp).hp}, "enemy"),
    ],
)
def test_an_unobserved_field_fails_the_test_until_its_printed_line_is_added(read, subject):
    suite = observing(read)
    report = shakedown.run(suite, **SMALL)
    assert (bool(report), report.status, report.exit_status) == (False, "inconclusive", 4)
    assert [it.subject for it in report.reasons] == [subject]
    with pytest.raises(AssertionError, match=r"by enemy_hit\+0x\w+: swc1"):
        shakedown.assert_equal(suite, **SMALL)
    assert shakedown.run(suite, ignore=subject, **SMALL)
    exec(report.waiver, {}, vars(suite))
    waived = shakedown.assert_equal(suite, **SMALL)
    assert (waived.waived, waived.stubs) == ([subject], ["play_sound"])


@pytest.mark.parametrize("read", [lambda m, at: m.load(at, 4), lambda m, at: m.mem[at : at + 4]])
def test_plain_numbers_and_bytes_are_observations_too(read):
    class Plain(Game):
        def apply(self, m, hit, out):
            m.call("enemy_hit", [hit["damage"], 0.0])
            out.add("hp", read(m, m.program.address("enemy")))

    report = shakedown.run(Plain(lambda _: Mirror(Plain())), ignore=SPEED, **SMALL)
    assert report, report


class Mirror:
    def __init__(self, suite):
        self.suite, self.machine = suite, shakedown.Machine(suite.program)
        suite.set_up(self.machine)

    def apply(self, event, out):
        self.suite.apply(self.machine, event, out)


def test_pytest_shows_a_line_for_a_pass():
    # An installed package has its plugin loaded already, under this name.
    command = ["-m", "pytest", "-p", "no:shakedown", "-p", "shakedown._pytest", EXAMPLE]
    printed = subprocess.check_output([sys.executable, *command], text=True)
    assert "enemy: equal in 4,800 frames, 22/22 instructions" in printed


class Parted(Structure):
    _fields_ = [("low", c_uint32, 3), ("_middle", c_uint32, 2), ("high", c_uint32, 27)]


def test_a_hidden_bit_field_counts_although_its_byte_is_observed():
    class Fields(Game):
        def apply(self, m, hit, out):
            m.call("enemy_hit", [hit["damage"], 0.0])
            out.add("hp", m.read("enemy", Parted))

    report = shakedown.run(Fields(lambda _: Mirror(Fields())), ignore=SPEED, **SMALL)
    assert [it.subject for it in report.reasons] == ["enemy._middle"]


@pytest.mark.parametrize("order", ["call clear read", "clear read call", "call read clear"])
def test_a_write_through_the_buffer_hides_no_change(order):
    class Clearing(Game):
        def apply(self, m, hit, out):
            for step in order.split():
                if step == "call":
                    m.call("enemy_hit", [hit["damage"], 0.0])
                elif step == "clear":
                    struct.pack_into("<i", m.mem, m.program.address("enemy"), 0)
                else:
                    out.add("hp", m.load("enemy", 4))

    report = shakedown.run(Clearing(lambda _: Mirror(Clearing())), ignore=SPEED, **SMALL)
    assert report.status == ("equal" if order == "call read clear" else "inconclusive"), report
