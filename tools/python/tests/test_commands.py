"""The commands on the built-in suites, their reports, and the `shakedown` command."""

import inspect
import json
import pickle
import re
import shlex
import signal
import subprocess
import sys
import sysconfig
from pathlib import Path
from types import SimpleNamespace

import pytest

import shakedown
from enemy import Game, RaisesOnHardHits, SurvivesAtZero
from guest import ROOT, python

COMMAND = str(Path(sysconfig.get_path("scripts"), "shakedown"))
EXAMPLES = re.findall(r"```python\n([^`]*)```", (ROOT / "docs/python.md").read_text())
SMALL = {"runs": 2, "frames": 60}
OTHER_FLOATS = shlex.join([COMMAND, "probe", "--float", "truncate"])


@pytest.mark.parametrize("suite", shakedown.SUITES)
def test_each_suite_is_equal_and_reports_as_the_command_does(suite):
    report = shakedown.run(suite, seed=5, **SMALL)
    assert repr(report) == f"<Report of {suite}: equal, 2 runs, 120 frames>"
    assert (bool(report), report.exit_status, report.divergence) == (True, 0, None)
    arguments = [COMMAND, "run", suite, "--seed=5", "--runs=2", "--frames=60", "--json"]
    assert json.loads(subprocess.check_output(arguments)) == json.loads(report.to_json())


def test_a_divergence_is_false_and_its_shrunk_file_replays(tmp_path):
    report = shakedown.run(runs=1, port_cmd=OTHER_FLOATS, shrink=0.3, save_in=tmp_path / "saved")
    found = report.divergence
    assert (bool(report), report.status, report.exit_status) == (False, "diverged", 1)
    assert found.original.bits != found.port.bits
    assert found.replay.startswith("shakedown replay 0 ")
    assert found.shrunk.file.parent == tmp_path / "saved"
    assert not shakedown.replay(found.shrunk.file, port_cmd=OTHER_FLOATS, shrink=False)
    assert shakedown.replay(found.shrunk.file)


def test_a_port_that_dies_is_a_fault():
    report = shakedown.run(port_cmd="echo it broke >&2; exit 1")
    assert (bool(report), report.exit_status, report.fault.side) == (False, 3, "port")
    assert "it broke" in report.fault.message


def test_replay_shows_frames_and_traces():
    assert [it.frame for it in shakedown.replay(3, frames=5).timeline] == [0, 1, 2, 3, 4]
    (frame,) = shakedown.replay(3, frame=2, trace="calls").timeline
    assert any("cameraShockAbsorber" in line for step in frame.steps for line in step.trace)
    assert all(it.original == it.port for step in frame.steps for it in step.fields)


def test_coverage():
    report = shakedown.run(runs=1, frames=1, search=0)
    (absorber,) = (it for it in report.coverage if "cameraShockAbsorber" in it.name)
    assert 0 < absorber.instructions.reached < absorber.instructions.total == len(absorber.lines)
    missed = next(line for line in absorber.lines if not line["reached"])
    assert f"{missed['address']:08x}" in report.text(unreached=True)


def test_record_and_check(tmp_path):
    recording = shakedown.record("field", path := tmp_path / "field.rec", float="truncate", **SMALL)
    assert (recording.suite, recording.float, recording.runs) == ("field", "truncate", 2)
    assert pickle.loads(pickle.dumps(recording)) == recording
    report = shakedown.check(path)
    assert (report.status, report.frames, report.executable) == ("equal", 120, recording.executable)
    path.write_bytes(path.read_bytes()[:-1])
    with pytest.raises(shakedown.Error, match=r"field\.rec"):
        shakedown.check(path)


def test_another_executable_and_the_saved_regressions():
    elf, saved = shakedown.stand_ins.CAMERA_MOVED, ROOT / "fixtures/regressions"
    report = shakedown.run(elf=elf, regressions=saved, **SMALL)
    assert (report.status, report.executable.name) == ("equal", str(elf))
    assert report.regressions > 0


@pytest.mark.parametrize(
    ("options", "kind", "message"),
    [
        ({"suite": "camra"}, shakedown.Error, "choose from camera"),
        ({"suite": Game}, TypeError, "instance of Suite"),
        ({"suite": Game()}, TypeError, "no port"),
        ({"run": 5}, TypeError, "unknown option `run`.* runs"),
        ({"runs": 0}, shakedown.Error, "at least 1"),
        ({"runs": -1}, OverflowError, "runs=-1"),
        ({"frames": "400"}, TypeError, "frames='400'"),
        ({"shard": (3, 2)}, shakedown.Error, "no shard 3/2"),
        ({"shrink": -1}, ValueError, "shrink=-1"),
        ({"elf": "absent.elf"}, FileNotFoundError, "absent.elf"),
        ({"html": "absent/page.html"}, shakedown.Error, "absent"),
    ],
)
def test_wrong_options_are_named(options, kind, message):
    with pytest.raises(kind, match=message):
        shakedown.run(**options)


def declared(value):
    """Checks that the annotations name just the attributes that the harness gave."""
    if isinstance(value, SimpleNamespace | shakedown.Report):
        names = {name for base in type(value).__mro__ for name in inspect.get_annotations(base)}
        attributes = {name: it for name, it in vars(value).items() if not name.startswith("_")}
        assert attributes.keys() == names
        value = list(attributes.values())
    if isinstance(value, list):
        for item in value:
            declared(item)


@pytest.mark.parametrize("port", [SurvivesAtZero, RaisesOnHardHits])
def test_reports_pickle_and_are_as_their_types_say(port, tmp_path):
    for report in shakedown.run(Game(port)), shakedown.replay(0, Game(port), frames=60):
        declared(report)
        declared([report.coverage, report.timeline])
        copy = pickle.loads(pickle.dumps(report))
        assert (copy, str(copy), copy.timeline) == (report, str(report), report.timeline)
        site = report.divergence or report.fault
        assert pickle.loads(pickle.dumps(site)) == site
        (tmp_path / "report.json").write_text(report.to_json())
        assert shakedown.Report.open(tmp_path / "report.json") == report


def test_shards_merge_into_the_whole_run():
    shards = [shakedown.run(runs=7, frames=30, shard=it) for it in ("3/3", (1, 3), (2, 3))]
    assert shakedown.merge(shards) == shakedown.run(runs=7, frames=30)
    with pytest.raises(shakedown.Error, match="no report covers"):
        shakedown.merge(shards[1:])


def test_the_manuals_dask_recipe_on_a_local_cluster():
    pytest.importorskip("distributed")
    (recipe,) = (it for it in EXAMPLES if "def run_on(" in it)
    trial = """
import enemy
from distributed import Client, LocalCluster

local = {"host": "127.0.0.1", "dashboard_address": None, "worker_dashboard_address": "127.0.0.1:0"}
local["scheduler_kwargs"] = {"dashboard": False, "dashboard_address": "127.0.0.1:0"}
with LocalCluster(n_workers=2, threads_per_worker=1, **local) as cluster, Client(cluster) as client:
    for suite in "field", enemy.Game(enemy.SurvivesAtZero):
        options = {"runs": 9, "frames": 60, "shrink": False}
        report = run_on(client, suite, shards=4, **options)
        print(report.status, report == shakedown.run(suite, **options))
"""
    assert python(recipe + trial) == "equal True\ndiverged True\n"


def test_the_command_gives_its_exit_status():
    assert subprocess.run([COMMAND, "run", "absent"], capture_output=True).returncode == 2
    version = subprocess.check_output([sys.executable, "-m", "shakedown", "--version"], text=True)
    assert version == f"shakedown {shakedown.__version__}\n"


def test_ctrl_c_ends_the_command_with_a_report_and_no_traceback():
    # The port command sends the signal, so the run is surely under way.
    port = f"kill -{signal.SIGINT.value} $PPID; exec {shlex.quote(COMMAND)} probe"
    arguments = [COMMAND, "run", "--jobs=1", "--port-cmd", port]
    done = subprocess.run(arguments, capture_output=True, text=True, timeout=60)
    assert (done.returncode, "INTERRUPTED" in done.stdout) == (130, True)
    assert "Traceback" not in done.stderr


def test_the_stubs_match_the_module(tmp_path):
    pytest.importorskip("mypy")
    allowlist = Path(__file__).with_name("stubtest_allowlist.txt")
    arguments = ["shakedown._native", "--allowlist", allowlist, "--ignore-unused-allowlist"]
    command = [sys.executable, "-m", "mypy.stubtest", *arguments]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout


@pytest.mark.parametrize("example", EXAMPLES, ids=range(len(EXAMPLES)))
def test_the_manuals_examples(example):
    exec(example, {})
