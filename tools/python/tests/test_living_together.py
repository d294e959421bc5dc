"""Signals, threads and the garbage collector."""

import gc
import os
import pickle
import shlex
import signal
import sys
import threading
import weakref
from concurrent.futures import ThreadPoolExecutor

import pytest

import shakedown
from enemy import Game, Port
from guest import CALLER, CODE, DATA, FOREVER, HOOKED, NOP, jal, machine, returning

ENDLESS = 10**15


@pytest.fixture
def ctrl_c_soon():
    """Another thread sends the signal, so the work under test must also share the GIL."""
    previous = signal.signal(signal.SIGINT, signal.default_int_handler)
    timer = threading.Timer(0.3, os.kill, [os.getpid(), signal.SIGINT])
    yield timer.start
    timer.cancel()
    signal.signal(signal.SIGINT, previous)


@pytest.mark.parametrize("loop", [FOREVER, [jal(HOOKED), NOP, 0x1000FFFD, NOP]])
def test_ctrl_c_interrupts_a_long_call(ctrl_c_soon, loop):
    m = machine([*returning(1), *loop], symbols={"strlen": HOOKED})
    ctrl_c_soon()
    with pytest.raises(KeyboardInterrupt):
        m.call(CODE + 8, limit=ENDLESS)
    assert m.call(CODE) == 1


@pytest.mark.parametrize("suite", ["camera", Game(Port)])
def test_ctrl_c_interrupts_a_run_and_tells_how_far_it_came(ctrl_c_soon, suite):
    ctrl_c_soon()
    with pytest.raises(KeyboardInterrupt) as caught:
        shakedown.run(suite, runs=ENDLESS)
    assert "INTERRUPTED" in caught.value.__notes__[0]


def test_ctrl_c_leaves_no_recording(ctrl_c_soon, tmp_path):
    ctrl_c_soon()
    with pytest.raises(KeyboardInterrupt):
        shakedown.record("camera", tmp_path / "cut.rec", runs=ENDLESS)
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize("suite", ["camera", Game()])
def test_run_releases_the_gil(tmp_path, suite):
    """The port command gets past its pipe only if this thread runs during the other's `run`."""
    os.mkfifo(pipe := tmp_path / "pipe")
    command = f"cat {shlex.quote(str(pipe))} >&2; exit 1"
    with ThreadPoolExecutor() as pool:
        running = pool.submit(shakedown.run, suite, runs=1, port_cmd=command)
        pipe.write_text("the other thread ran")
        assert "the other thread ran" in running.result().fault.message


def test_a_machine_can_move_between_threads():
    m = machine(CALLER)
    m.hooks[HOOKED] = lambda _, value, *__: value
    for value in range(4):
        with ThreadPoolExecutor() as pool:
            assert pool.submit(m.call, CODE, [value]).result() == value + 2
    assert m.call(CODE, [9]) == 11


@pytest.mark.parametrize(
    "use",
    [
        lambda m: m.call(CODE),
        lambda m: m.store(DATA, 4, 1),
        lambda m: m.set32(16, 0),
        lambda m: m.hooks.clear(),
        lambda m: memoryview(m.mem),
    ],
)
def test_another_thread_is_refused_during_a_call(use):
    m = machine(CALLER)

    def hook(*_):
        with ThreadPoolExecutor() as pool, pytest.raises(RuntimeError, match="another thread"):
            pool.submit(use, m).result()
        return 1

    m.hooks[HOOKED] = hook
    assert (m.call(CODE), m.changed(), len(m.hooks)) == (2, [], 1)


def test_racing_threads_get_the_right_result_or_an_error():
    m = machine(CALLER)
    m.hooks[HOOKED] = lambda _, value, *__: os.sched_yield() or value

    def work(base):
        results = []
        while len(results) < 100:
            try:
                results.append(m.call(CODE, [base]) - base)
            except RuntimeError as error:
                assert "another thread" in str(error)
        return set(results)

    interval = sys.getswitchinterval()
    sys.setswitchinterval(1e-6)
    try:
        with ThreadPoolExecutor(4) as pool:
            assert list(pool.map(work, [0, 1000, 2000, 3000])) == [{2}] * 4
    finally:
        sys.setswitchinterval(interval)


@pytest.mark.parametrize(
    "tie",
    [
        lambda m: m.hooks.update({HOOKED: lambda *_: m.steps}),
        lambda m: m.hooks.update({HOOKED: m.load}),
        lambda m: setattr(m.p, "machine", m),
        lambda m: setattr(m, "views", [m.mem, m.r, m.vf[1], m.hooks]),
        lambda m: setattr(m, "buffer", memoryview(m.mem)),
    ],
)
def test_a_machine_in_a_cycle_is_collected(tie):
    def count():
        gc.collect()
        return sum(isinstance(it, shakedown._native.Core) for it in gc.get_objects())

    before, m = count(), machine()
    tie(m)
    del m
    assert count() == before


def test_a_machine_in_no_cycle_is_freed_at_once():
    m = machine(CALLER, symbols={"strlen": HOOKED})
    m.call(CODE)
    alive = weakref.ref(m)
    del m
    assert alive() is None


def test_a_machine_refuses_to_be_pickled():
    with pytest.raises(TypeError, match="cannot be pickled"):
        pickle.dumps(machine())
