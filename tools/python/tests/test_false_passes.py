"""Ways in which a test could pass, or hang, without having compared what it was asked to."""

import multiprocessing
import shlex
import shutil
import subprocess
import sys
import threading
import time
from functools import partial

import pytest

import shakedown
from enemy import EXAMPLE, Game, Port, SurvivesAtZero

SMALL = {"runs": 1, "frames": 20}

HELPER = f"""
import sys
sys.path[:0] = {[str(EXAMPLE.parent)]!r}
import shakedown, test_enemy

def check():
    shakedown.assert_equal(test_enemy.Game(test_enemy.Port), runs=1, frames=1)
"""


@pytest.mark.parametrize("runner", [["-m", "pytest", "-s"], []])
def test_regressions_are_found_beside_the_test_and_not_its_helper(tmp_path, runner):
    files = {
        "tests/shared/helper.py": HELPER,
        "tests/test_it.py": "from shared import helper\ndef test_it(): helper.check()\n"
        "if __name__ == '__main__': test_it()",
        "tests/regressions/a.json": '{"version": 1, "suite": "enemy", "float": "console", '
        '"frames": [[{"damage": 1, "push": 0.0}]]}',
    }
    for name, text in files.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text)
    command = [sys.executable, *runner, tmp_path / "tests/test_it.py"]
    assert "1 file equal" in subprocess.check_output(command, text=True)


@pytest.fixture
def recording(tmp_path):
    shakedown.record(Game(), path := tmp_path / "enemy.rec", **SMALL)
    return path


@pytest.mark.parametrize(
    "asked",
    [
        {"runs": 500},
        {"runs": 12},
        {"frames": 21},
        {"seed": 1},
        {"elf": shakedown.stand_ins.CAMERA},
        {"hooks": {"enemy_hit": "nop"}},
    ],
)
def test_a_recording_must_hold_what_the_test_asks_for(recording, asked):
    with pytest.raises(shakedown.Error, match="out of date"):
        shakedown.assert_equal(Game(Port), recording=recording, **asked)


def test_a_check_needs_no_executable_and_says_what_it_checked(recording):
    class Absent(Game):
        program = "absent/game.elf"

    for suite, options in [(Absent(Port), SMALL), (Game(Port), {"elf": "absent.elf"})]:
        report = shakedown.assert_equal(suite, recording=recording, **options)
        assert "enemy.rec, in place of the executable" in str(report)
    with pytest.raises(FileNotFoundError):
        shakedown.run(Absent(Port))


def test_a_wider_generator_outdates_a_recording(recording):
    class Wider(Game):
        def draw(self, random):
            while True:
                yield [{"damage": random.randrange(600), "push": random.uniform(-8, 8)}]

    with pytest.raises(shakedown.Error, match="out of date: the suite draws another scenario"):
        shakedown.assert_equal(Wider(Port), recording=recording)


def test_a_rebuilt_executable_outdates_a_recording(recording, tmp_path):
    class Rebuilt(Game):
        program = shutil.copy(shakedown.stand_ins.CAMERA, tmp_path / "game.elf")

    with pytest.raises(shakedown.Error, match="out of date: it records game"):
        shakedown.assert_equal(Rebuilt(Port), recording=recording)


def test_another_suites_recording_is_replaced_only_on_request(recording):
    with pytest.raises(shakedown.Error, match="left alone"):
        shakedown.record("camera", recording, **SMALL)
    assert shakedown.record("camera", recording, replace=True, **SMALL).suite == "camera"


def _wrapped(port):
    return lambda ps2: port(ps2)


def _limited(limit, ps2):
    return Port(ps2)


@pytest.mark.parametrize(
    "ports",
    [
        (Port, SurvivesAtZero),
        (lambda ps2: Port(ps2), lambda ps2: SurvivesAtZero(ps2)),
        (_wrapped(Port), _wrapped(SurvivesAtZero)),
        (partial(_limited, 1), partial(_limited, 2)),
    ],
)
def test_shards_of_different_ports_are_not_merged(ports):
    def shard(part, port):
        return shakedown.run(Game(port), shard=(part, 2), runs=2, frames=1)

    assert shakedown.merge([shard(1, ports[0]), shard(2, ports[0])])
    with pytest.raises(shakedown.Error, match="different ports"):
        shakedown.merge([shard(1, ports[0]), shard(2, ports[1])])


def test_a_port_that_hangs_is_stopped():
    class Hangs(Port):
        def apply(self, hit, out):
            while hit["damage"] > 50:
                pass
            super().apply(hit, out)

    fault = shakedown.run(Game(Hangs), port_timeout=0.2, shrink=False).fault
    assert (fault.side, fault.event["damage"] > 50) == ("port", True)
    assert "while hit" in fault.message
    assert "did not return" in fault.message


def test_a_hang_while_shrinking_does_not_hide_the_divergence():
    class Stepped(Game):
        def draw(self, random):
            yield [{"damage": 1, "push": 0.0}]
            yield [{"damage": 2, "push": 0.0}]

    class Hangs(Port):
        step = 0

        def apply(self, hit, out):
            self.step += hit["damage"] == 1
            while not self.step:
                pass
            super().apply({**hit, "damage": 1}, out)

    report = shakedown.run(Stepped(Hangs), port_timeout=0.2)
    assert (report.status, report.divergence.shrunk.events) == ("diverged", 2)


@pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")
def test_a_fork_does_not_keep_a_ports_input_open(tmp_path):
    started, go, reports = tmp_path / "started", tmp_path / "go", []
    probe = shlex.join([sys.executable, "-m", "shakedown", "probe"])
    port = f"touch {started}; until [ -e {go} ]; do sleep 0.01; done; {probe}"
    run = threading.Thread(
        target=lambda: reports.append(shakedown.run(port_cmd=port, runs=1, frames=3000))
    )
    run.start()
    while run.is_alive() and not started.exists():
        time.sleep(0.01)
    with multiprocessing.get_context("fork").Pool(1):
        go.touch()
        run.join()
    assert reports[0], reports[0]


def test_a_hook_can_be_given_as_an_option():
    class Unhooked(Game):
        def set_up(self, m): ...

    report = shakedown.run(Unhooked(Port), hooks={"play_sound": "nop"}, **SMALL)
    assert report, report
    assert "play_sound" in report.waived[0]
