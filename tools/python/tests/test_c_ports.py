"""Ports in C. The harness's own tests cover what the two languages share."""

import multiprocessing
import pickle
import subprocess

import pytest

import shakedown
from guest import ROOT
from shakedown import CFunction, Function

GUESTS = ROOT / "harness/diff/tests/guest"
GAME = GUESTS / "functions.elf"
SMALL = {"runs": 3, "frames": 100}


@pytest.fixture(scope="module")
def library(tmp_path_factory):
    path = tmp_path_factory.mktemp("c") / "libport.so"
    flags = ["-O1", "-ffp-contract=off", "-shared", "-fPIC"]
    subprocess.run(["cc", *flags, GUESTS / "ports.c", "-o", path], check=True)
    return path


def test_ranges_and_ways_go_by_the_prototypes_names(library):
    port = CFunction(library, "int fill(int items[8], int count, int value)")
    test = Function(GAME, "fill", port, ranges={"count": range(9)}, result_in="items")
    shakedown.assert_equal(test, **SMALL)
    shakedown.assert_equal(pickle.loads(pickle.dumps(test)), **SMALL)
    with pytest.raises(shakedown.Error, match="`at` names nothing"):
        Function(GAME, "fill", port, globals={"at": "seed"})


def test_a_crash_is_a_shrunk_fault_and_shows_no_python(library, tmp_path, capfd):
    test = Function(GAME, "twice", CFunction(library, "int crashes(int n)"))
    fault = shakedown.run(test, save_in=tmp_path, **SMALL).fault
    assert (fault.side, fault.shrunk.scenario) == ("port", [[{"n": 1000}]])
    assert "SIGSEGV" in fault.message
    assert "Python" not in capfd.readouterr().err


def test_a_hang_is_a_shrunk_fault(library, tmp_path):
    port = CFunction(library, "int hangs(int n)")
    test = Function(GAME, "twice", port, ranges={"n": range(1001)})
    fault = shakedown.run(test, save_in=tmp_path, port_timeout=2, **SMALL).fault
    assert "did not return" in fault.message
    assert fault.shrunk.scenario == [[{"n": 1000}]]


@pytest.mark.filterwarnings("ignore:.*multi-threaded")
def test_a_forked_python_leaves_its_parents_port_alone(library):
    test = Function(GAME, "twice", CFunction(library, "int twice(int n)"))
    run = {"target": shakedown.assert_equal, "args": [test], "kwargs": SMALL}
    child = multiprocessing.get_context("fork").Process(**run)
    child.start()
    shakedown.assert_equal(test, **SMALL)
    child.join()
    assert child.exitcode == 0
    shakedown.assert_equal(test, **SMALL)


def test_a_missing_function_is_an_error_at_once(library):
    with pytest.raises(shakedown.Error, match="does not export `thrice`"):
        CFunction(library, "int thrice(int n)")
