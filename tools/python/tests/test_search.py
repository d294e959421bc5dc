"""Search and shrinking steer a generator's `random`, and change nothing else about it."""

import math
import random as randomness
import string
from ctypes import c_int32, c_uint32

import pytest

import shakedown
from guest import ROOT
from shakedown._random import SteeredRandom

RARE = ROOT / "harness/diff/tests/guest/rare.elf"


def suite(function, draw, port, arguments=lambda event: event):
    class Game(shakedown.Suite):
        name, program = "rare", RARE
        ignore = ("step",)

        def draw(self, random):
            while True:
                yield [draw(random)]

        def apply(self, m, event, out):
            out.add("result", m.call(function, arguments(event)))

    class Port:
        def __init__(self, _):
            pass

        def apply(self, event, out):
            out.add("result", port(*event))

    return Game(Port)


def shrunk(game, folder):
    report = shakedown.run(game, save_in=folder, shrink=60)
    assert report.status == "diverged", report
    return [event for events in report.divergence.shrunk.scenario for event in events]


def words(random):
    return [random.getrandbits(32), random.randint(0, 4_000_000_000)]


@pytest.mark.parametrize(
    ("function", "events"),
    [
        ("constant", [[0x5EED1234, 0]]),
        ("table", [[900003, 0]]),
        ("sequence", [[key, 0] for key in (70001, 70001, 123456789, 5, 0xFEDCBA98)]),
    ],
)
def test_search_finds_what_seeds_miss(function, events, tmp_path):
    game = suite(function, words, lambda a, b: 0)
    assert shakedown.run(game, search=0)
    assert shrunk(game, tmp_path) == events


def test_a_narrow_window_of_floats_is_found(tmp_path):
    game = suite("window", lambda random: [random.uniform(-5000, 5000)], lambda x: 0)
    [[x]] = shrunk(game, tmp_path)
    assert 33.333 < x < 33.341


def test_powers_of_two_are_tried(tmp_path):
    def port(n):
        return n & (n - 1) if n != 1 << 21 else 1

    game = suite("less_lowest_bit", lambda random: [random.randrange(77, 10**9)], port)
    assert shrunk(game, tmp_path) == [[1 << 21]]


def test_a_generator_that_fails_on_an_extreme_is_no_alarm():
    def draw(random):
        return [int(-math.log(random.random()))]

    report = shakedown.run(suite("less_lowest_bit", draw, lambda n: n & (n - 1)), search=10)
    assert report, report
    assert report.searched.scenarios > 0


def test_text_is_shrunk_within_the_generator(tmp_path):
    def draw(random):
        return ["".join(random.choices(string.ascii_lowercase, k=random.randint(3, 30)))]

    game = suite("constant", draw, lambda text: int("qz" in text), lambda event: [0, 0])
    assert shrunk(game, tmp_path) in ([["qza"]], [["aqz"]])


def test_unsteered_it_draws_what_a_plain_random_does():
    def draw(r):
        items = list(range(9))
        r.shuffle(items)
        drawn = [items, r.sample(items, 3), r.choices(items, k=2), r.randrange(10**30)]
        drawn += [r.getrandbits(100), r.randbytes(7), r.gauss(), r.uniform(1, 2), r.getrandbits(3)]
        state = r.getstate()
        drawn.append(r.gauss())
        r.setstate(state)
        return [*drawn, r.gauss(), r.seed(5), r.random()]

    assert draw(SteeredRandom(7, lambda drawn, most: drawn)) == draw(randomness.Random(7))


def test_a_test_of_one_function_is_searched(tmp_path):
    def port(a: c_uint32, b: c_uint32) -> c_int32:
        return 0

    function = shakedown.Function(RARE, "nested", port)
    assert shakedown.run(function, search=0)
    assert shakedown.run(function, save_in=tmp_path).status == "diverged"
