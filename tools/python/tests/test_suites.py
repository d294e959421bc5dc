"""Suites written in Python."""

import ctypes
import os
import re
import shlex
import shutil
import struct
import subprocess
import sys
from pathlib import Path

import pytest

import shakedown
from enemy import EXAMPLE, Enemy, Game, Port, RaisesOnHardHits, SurvivesAtZero, compare
from shakedown import Float, console, truncate

ENDLESS = []
ENDLESS.append(ENDLESS)


def test_a_wrong_port_is_shrunk_and_explained(tmp_path):
    suite = Game(SurvivesAtZero)
    report = shakedown.run(suite, frames=90, html=tmp_path / "page.html")
    found = report.divergence
    assert (found.field, found.original, found.port) == ("enemy.hp", 100, 0)
    assert (found.writer.by.split("+")[0], found.writer.instruction[:2]) == ("enemy_hit", "sw")
    assert [sum(it["damage"] for (it,) in found.shrunk.scenario), found.shrunk.frames] == [100, 2]
    assert "enemy.hp" in (tmp_path / "page.html").read_text()
    assert eval(found.replay).divergence.frame == found.frame
    assert eval(found.shrunk.replay).divergence.frame == 1


def test_a_wrong_float_model_is_pointed_out():
    found = shakedown.run(Game(lambda _: Port(truncate))).divergence
    assert (found.field, found.vanishes.model) == ("enemy.speed", "truncate")
    assert shakedown.run(Game(Port), float=truncate, runs=1)


def test_a_ports_exception_is_a_fault_with_its_traceback():
    fault = shakedown.run(Game(RaisesOnHardHits)).fault
    assert re.search(r'enemy\.py", line \d+, in apply(.|\n)*LookupError: no table', fault.message)
    assert (fault.side, fault.shrunk.scenario) == ("port", [[{"damage": 51, "push": 0.0}]])


def test_a_guests_fault_is_the_originals():
    class Unhooked(Game):
        def set_up(self, m): ...

    fault = shakedown.run(Unhooked(Port)).fault
    assert (fault.side, "hook play_sound" in fault.message) == ("original", True)


def test_differing_hooked_calls_and_counts():
    class Counted(Game):
        def apply(self, m, hit, out):
            out.count("hits")
            super().apply(m, hit, out)

    class Mute(SurvivesAtZero):
        def apply(self, hit, out):
            out.calls("play_sound", 0)
            super().apply(hit, out)

    report = shakedown.run(Counted(Mute))
    calls = report.divergence.hooked_calls
    assert (calls.original, calls.port) == (["play_sound"], [])
    assert report.stats == {"hits": report.frames}


def test_validate_bounds_shrinking():
    class Pushed(Game):
        def validate(self, frames):
            return None if all(hit["push"] for frame in frames for hit in frame) else "no push"

    shrunk = shakedown.run(Pushed(SurvivesAtZero)).divergence.shrunk
    assert [hit["push"] != 0 for (hit,) in shrunk.scenario] == [True, True]


def test_each_scenario_starts_afresh():
    class Listening(Game):
        def set_up(self, m):
            m.hooks["play_sound"] = lambda *_: self.sounds.append(1)
            m.hooks[0x1000], m.rand_state = "rand", 5

        def restart(self, m):
            self.sounds = []
            starts.append((m.rand_state, m.read("enemy", Enemy).hp))

        def apply(self, m, hit, out):
            m.call(0x1000)
            super().apply(m, hit, out)

    starts = []
    assert shakedown.run(Listening(Port), runs=3, frames=20, search=0)
    assert starts == [(5, 100)] * 3


@pytest.mark.parametrize("method", ["set_up", "draw"])
def test_an_exception_outside_the_sides_arrives_unchanged(method):
    def failing(*_):
        raise error

    error = LookupError()
    with pytest.raises(LookupError) as caught:
        shakedown.run(type("Broken", (Game,), {method: failing})(Port))
    assert (caught.value, caught.traceback[-1].name) == (error, "failing")


@pytest.mark.parametrize(
    ("frame", "message"),
    [
        ({"damage": 1}, "list of events"),
        ([object()], "what JSON has"),
        ([[1 << 64]], "64 bits"),
        ([{1: 2}], "strings"),
        (ENDLESS, "too deep"),
    ],
)
def test_an_event_that_cannot_be_saved_is_refused(frame, message, tmp_path):
    frames = iter([[{"damage": 1, "push": 0.0}], frame])
    suite = type("Broken", (Game,), {"draw": lambda *_: [next(frames)]})()
    with pytest.raises(TypeError, match=message):
        shakedown.record(suite, tmp_path / "enemy.rec", runs=2, search=0)
    assert list(tmp_path.iterdir()) == []


def test_comparing_nothing_is_never_equal(tmp_path):
    class Idle(Game):
        def apply(self, *_): ...

    with pytest.raises(shakedown.Error, match="neither side observes"):
        shakedown.run(Idle(lambda _: Idle()))
    Idle.is_silent = lambda *_: True
    with pytest.raises(AssertionError):
        shakedown.assert_equal(Idle(lambda _: Idle()))
    with pytest.raises(shakedown.Error, match="observed nothing"):
        shakedown.record(Idle(lambda _: Idle()), tmp_path / "idle.rec")


def test_the_machine_and_out_are_lent_for_one_call():
    class Keeper(Game):
        def apply(self, m, hit, out):
            kept[:] = m, out
            struct.pack_into("<I", m.mem, 0x200000, 1)
            super().apply(m, hit, out)

    kept = []
    assert shakedown.run(Keeper(Port), runs=1, frames=5)
    with pytest.raises(RuntimeError, match="only inside"):
        kept[0].load(0, 4)
    with pytest.raises(RuntimeError, match="only during"):
        kept[1].add("late", 1)


def test_a_buffer_that_outlives_the_loan_is_an_error_and_stays_safe():
    class Keeper(Game):
        def set_up(self, m):
            m.store(0x200000, 1, 7)
            kept.append(memoryview(m.mem))

    kept = []
    with pytest.raises(BufferError, match="released"):
        shakedown.run(Keeper(Port))
    assert kept[0][0x200000] == 7


class Slot(ctypes.Structure):
    _fields_ = [
        ("power", ctypes.c_int8, 4),
        ("cycle", ctypes.c_uint8, 4),
        ("_unused", ctypes.c_uint8),
        ("at", ctypes.c_int16 * 2),
    ]


SLOT = Slot.from_buffer_copy(b"\xef\x55\xfe\xff\x02\x00")
BIG = (1 << 64) - 1


@pytest.mark.parametrize(
    ("original", "port"),
    [
        (SLOT, {"power": -1, "cycle": 14, "at": (-2, 2)}),
        (ctypes.c_float(0.1), Float(0.1)),
        (ctypes.c_float(0.5), 0.5),
        (ctypes.c_double(0.1), ctypes.c_double(0.1)),
        ((ctypes.c_uint64 * 2)(1, BIG), [True, BIG]),
        ((ctypes.c_char * 2)(b"a", b"\xff"), b"a\xff"),
        ({"a": [[1], [2, 0.5]]}, {"a": ([1], (2, Float(0.5)))}),
    ],
)
def test_values_that_are_equal(original, port):
    assert compare(original, port).status == "equal"


@pytest.mark.parametrize(
    ("original", "port", "field"),
    [
        (0.0, -0.0, "it"),
        (0, 0.0, "it"),
        (-1, BIG, "it"),
        (ctypes.c_double(0.5), 0.5, "it"),
        (console.from_bits(0x7F800001), console.from_bits(0x7FC00001), "it"),
        ([1, 2], [1], "it[1]"),
        ([[1], []], [[1]], "it[1].length"),
        ({"a": 1}, {"a": 1, "b": {}}, "it.b.length"),
        ([[1], [2, 3]], [[1, 2], [3]], "it[1][0]"),
        ({"a": 1, "b": 2}, {"b": 1, "a": 2}, "it.a"),
        (SLOT, {"power": 15, "cycle": 14, "at": (-2, 2)}, "it.power"),
    ],
)
def test_values_that_differ(original, port, field):
    assert compare(original, port).divergence.field == field


def test_an_interrupt_while_a_value_is_named_is_no_divergence():
    class Key:
        def __str__(self):
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        compare({"a": 1}, {Key(): 1})


def test_a_report_gives_both_values_exactly():
    found = compare(ctypes.c_double(0.1), console.from_bits(0x7F800001)).divergence
    assert (found.original, found.port.bits) == (0.1, 0x7F800001)


@pytest.mark.parametrize("value", [0.1, float("nan"), 1 << 64, "text", None, ENDLESS])
def test_values_that_cannot_be_compared_exactly_are_refused(value):
    assert "`it` " in compare(value, value).fault.message


def structure(**members):
    return type("Mine", (ctypes.Structure,), members)


HIDDEN = structure(_fields_=[("_0x0", ctypes.c_int32)])


@pytest.mark.parametrize(
    ("kind", "message"),
    [
        (structure(_fields=[("hp", ctypes.c_int32)]), "no `_fields_`"),
        (HIDDEN, "compares nothing"),
        (structure(_fields_=[("hp", ctypes.c_int32), ("rest", HIDDEN * 2)]), "compares nothing"),
    ],
)
def test_a_struct_that_would_equal_any_other_is_refused(kind, message):
    with pytest.raises(shakedown.Error, match=message):
        compare(kind(), kind())


def test_a_field_may_be_called_origin():
    kind = structure(_fields_=[("hp", ctypes.c_int32), ("_origin", ctypes.c_uint32)])
    found = compare(lambda m: m.read("enemy", kind), {"hp": 1}).divergence
    assert found.writer.address == shakedown.Program(Game.program).address("enemy")


@pytest.mark.parametrize("port", [Port(console), type("Plain", (), {}), lambda: None])
def test_a_port_must_take_the_float_model(port):
    with pytest.raises(TypeError, match="takes the float model"):
        shakedown.run(Game(port))


def test_a_part_of_what_was_read_keeps_its_address():
    found = compare(lambda m: m.read("enemy", ctypes.c_int16 * 2 * 2)[1], [0, 1]).divergence
    assert found.writer.address == shakedown.Program(Game.program).address("enemy+6")


def test_a_port_in_another_process_with_and_without_the_executable(tmp_path):
    def served(port):
        script = f"import enemy, shakedown; shakedown.serve(enemy.Game(enemy.{port}))"
        folder = shlex.quote(str(Path(__file__).parent))
        return f"cd {folder} && {shlex.join([sys.executable, '-c', script])}"

    assert shakedown.run(Game(), runs=1, port_cmd=served("Port"))
    shakedown.record(Game(), path := tmp_path / "enemy.rec", runs=1)
    suite = type("Gone", (Game,), {"program": "absent.elf"})
    assert shakedown.check(path, suite(Port))
    report = shakedown.check(path, suite(), port_cmd=served("SurvivesAtZero"))
    assert report.divergence.field == "enemy.hp"


def test_assert_equal_follows_the_environment(monkeypatch, tmp_path):
    monkeypatch.setenv("SHAKEDOWN_RUNS", "3")
    monkeypatch.setenv("SHAKEDOWN_JOBS", "2")
    assert shakedown.assert_equal(Game(Port), frames=20).frames == 60
    monkeypatch.setenv("SHAKEDOWN_RECORD", "1")
    shakedown.assert_equal(Game(Port), recording=tmp_path / "enemy.rec")
    monkeypatch.delenv("SHAKEDOWN_RECORD")
    with pytest.raises(AssertionError, match=r"enemy\.hp"):
        shakedown.assert_equal(Game(SurvivesAtZero), recording=tmp_path / "enemy.rec")


def test_a_tests_page_shows_what_the_environment_asked_for(monkeypatch, tmp_path):
    shakedown.assert_equal(Game(Port), frames=7, html=tmp_path / "given.html")
    monkeypatch.setenv("SHAKEDOWN_FRAMES", "7")
    shakedown.assert_equal(Game(Port), html=tmp_path / "asked.html")
    assert (tmp_path / "asked.html").read_text() == (tmp_path / "given.html").read_text()


def test_from_a_failing_test_to_a_regression(tmp_path):
    def shell(command):
        path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
        options = {"env": os.environ | {"PATH": path}, "capture_output": True, "text": True}
        return subprocess.run(command, shell=True, cwd=tmp_path, **options).stdout

    (folder := tmp_path / "my port").mkdir()
    (folder / "regressions").mkdir()
    source = EXAMPLE.read_text().replace("../rust/guest/game.elf", str(Game.program))
    (test := folder / "test_mine.py").write_text(source.replace("self.hp > hit", "self.hp >= hit"))
    again = re.search(r"SHAKEDOWN_REPLAY=(\S+\.json) .*", shell("pytest"))
    assert re.search(r"DIVERGED: \S+\.json, frame 1", shell(again[0]))
    shutil.copy(again[1], folder / "regressions")
    assert "my port/regressions/enemy-" in shell("SHAKEDOWN_FRAMES=1 pytest")
    test.write_text(source)
    assert "1 passed" in shell("pytest")
