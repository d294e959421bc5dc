"""A suite in Python as an object, on the command line and on the page."""

import json
import math
import re
import shlex
import subprocess
import sys

import pytest

import shakedown
from enemy import EXAMPLE, Game, Port, SurvivesAtZero
from shakedown import Double, console, truncate


def test_attributes_set_in_apply_are_the_suites_own():
    class Counting(Game):
        hits = 0

        def apply(self, m, hit, out):
            self.hits += 1
            super().apply(m, hit, out)

    suite = Counting(Port)
    assert shakedown.run(suite, runs=2, frames=5, jobs=2).frames == 10 <= suite.hits


def test_attributes_set_in_set_up_belong_to_their_machine():
    class Keeping(Game):
        def set_up(self, m):
            self.machine = m
            super().set_up(m)

        def apply(self, m, hit, out):
            seen.add((m.float, self.machine is m))
            super().apply(self.machine, hit, out)

    seen = set()
    assert shakedown.run(Keeping(lambda _: Port(truncate))).divergence.vanishes
    assert {is_own for _, is_own in seen} == {True}
    assert len(seen) > 1


SPECIAL = [console(0.1), console.from_bits(0x7F800001), Double(0.1), -math.inf, math.nan]


def test_events_keep_floats_of_every_kind_through_a_recording(tmp_path):
    class Special(Game):
        def draw(self, random):
            yield [{"all": SPECIAL}]

        def apply(self, m, event, out):
            super().apply(m, {"damage": 1, "push": 0.0}, out)

    class Listening(Port):
        def apply(self, event, out):
            heard[:] = event["all"]
            super().apply({"damage": 1, "push": 0.0}, out)

    heard = []
    shakedown.record(Special(), tmp_path / "special.rec", runs=1, float="truncate")
    assert shakedown.check(tmp_path / "special.rec", Special(Listening))
    assert [(type(it), repr(it)) for it in heard] == [(type(it), repr(it)) for it in SPECIAL]
    assert (1 * (heard[0] / heard[0] * console.from_bits(0x3FFFFFFF))).bits == 0x3FFFFFFF


def test_a_float_in_an_event_is_shrunk():
    class Pushed(Game):
        def draw(self, random):
            while True:
                yield [{"damage": 1, "push": console(random.uniform(-8, 8))}]

    class Gentle(Port):
        def apply(self, hit, out):
            super().apply(hit | {"push": min(hit["push"], 4)}, out)

    [[hit]] = shakedown.run(Pushed(Gentle)).divergence.shrunk.scenario
    assert hit["push"]["$Float"] in (5, 6, 7)


@pytest.fixture
def command(tmp_path):
    source = EXAMPLE.read_text().replace("../rust/guest/game.elf", str(Game.program))
    source += "suite = Game(Port)"
    (tmp_path / "right.py").write_text(source)
    (tmp_path / "wrong.py").write_text(source.replace("self.hp > hit", "self.hp >= hit"))
    (tmp_path / "broken.py").write_text(source.replace('m.hooks["play_sound"] = "nop"', "1 / 0"))

    def run(line):
        words = [sys.executable, "-m", *shlex.split(line)]
        return subprocess.run(words, cwd=tmp_path, capture_output=True, text=True)

    return run


def test_the_command_runs_and_replays_a_suite_of_ones_own(command):
    assert command("shakedown run right:suite --runs 2 --jobs 2").returncode == 0
    done = command("shakedown run wrong.py:suite --json")
    found = json.loads(done.stdout)["divergence"]
    assert (done.returncode, found["field"]) == (1, "enemy.hp")
    for line in found["replay"], found["shrunk"]["replay"]:
        assert command(line).returncode == 1
        assert command(line.replace("wrong.py", "right.py")).returncode == 0


def test_the_command_records_and_checks_it(command):
    assert command("shakedown record right.py:suite enemy.rec").returncode == 0
    assert command("shakedown check enemy.rec --suite right.py:suite").returncode == 0
    done = command("shakedown check enemy.rec --suite wrong.py:suite")
    assert (done.returncode, "check enemy.rec --suite" in done.stdout) == (1, True)


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("absent.py:suite", "no such file"),
        ("right.py:suit", "choose from suite"),
        ("right.py:Game", "there is no port"),
        ("broken.py:suite", r"ZeroDivisionError(.|\n)*in set_up"),
    ],
)
def test_the_command_says_what_is_wrong_with_it(command, name, message):
    done = command(f"shakedown run {name}")
    assert done.returncode == 2
    assert re.search(message, done.stderr), done.stderr


def test_the_page_has_the_inputs_of_unrelated_calls_and_curves_of_the_rest(tmp_path):
    class Afresh(Game):
        def apply(self, m, hit, out):
            m.reset()
            super().apply(m, hit, out)

    class Weak(Port):
        def apply(self, hit, out):
            Port(console).apply(hit | {"damage": min(hit["damage"], 57)}, out)

    page = tmp_path / "page.html"
    found = shakedown.run(Afresh(Weak), html=page).divergence
    calls = page.read_text().partition("Calls that differ")[2]
    assert f"<td>{found.frame}</td><td>{{damage: {found.event['damage']}," in calls
    assert "<svg" not in page.read_text()
    shakedown.run(Game(SurvivesAtZero), html=page)
    assert ("<svg" in page.read_text(), "Calls that" in page.read_text()) == (True, False)
