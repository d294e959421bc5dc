"""The test of one function."""

import pickle
import struct
from ctypes import POINTER, Structure, c_float, c_int8, c_int16, c_int32, c_int64, c_uint8, c_uint32

import pytest

import shakedown
from guest import ROOT
from shakedown import Double, Float, FloatModel, Function, Quad

GAME = ROOT / "harness/diff/tests/guest/functions.elf"
Vec4 = c_float * 4


class Enemy(Structure):
    _fields_ = [("hp", c_int16), ("kind", c_uint8), ("_unused", c_uint8), ("speed", c_float)]


class Pair(Structure):
    _fields_ = [("count", c_int32), ("total", c_int32)]


def average(a: int, b: int) -> int:
    return c_int32(a + b).value >> 1


def lerp(a: Float, b: Float, t: Float) -> Float:
    return a + (b - a) * t


def magnitude(x: float) -> float:
    return abs(x)


def pass_double(unused: int, x: Double) -> Double:
    return x


def mix(a: c_int64, b: c_int8, c: bool) -> c_int64:
    return a ^ b if c else a


def invert(quad: Quad) -> Quad:
    return quad ^ (1 << 128) - 1


def scale(out: Vec4, v: Vec4, by: Float) -> None:
    out[:] = v[0] * by, by * v[1], by * v[2], v[3]


def hurt(enemy: Enemy, damage: int) -> None:
    enemy.hp = max(enemy.hp - damage, 0)


def fill(items: c_int32 * 8, count: int, value: int) -> int:
    items[:count] = [value] * count
    return count


def roll(sides: c_uint32, seed: POINTER(c_uint32)) -> c_uint32:
    seed[0] = (seed[0] * 1103515245 + 12345) % 2**32
    return (seed[0] >> 16) % sides


def spread(n: int) -> c_int32 * 5:
    return [n ^ it for it in range(5)]


def splat(x: Float, ps2: FloatModel) -> Vec4:
    return x, x, x, ps2(1)


def swap(pair: Pair) -> Pair:
    return {"count": pair.total, "total": pair.count}


def apply(n: c_int16) -> int:
    return 2 * n ^ 1


def total(a: c_int16, b: c_int16) -> int:
    return a + b


@pytest.mark.parametrize(
    ("port", "options"),
    [
        *((it, {}) for it in (average, lerp, magnitude, pass_double, mix, invert, scale, spread)),
        (hurt, {"ranges": {"damage": range(1000)}}),
        (fill, {"ranges": {"count": (0, 8)}, "result_in": "items"}),
        (roll, {"ranges": {"sides": [(1, 6), (100, 200)]}, "globals": {"seed": "seed"}}),
        (splat, {"registers": {"result": ["v0", "v1"]}}),
        (swap, {"registers": {"pair": "a0", "result": "v0"}}),
        (apply, {"insert": {0: "twice"}}),
        (apply, {"insert": {0: lambda m, n, *_: 2 * c_int32(n).value}}),
        (total, {"name": "sum", "insert": {0: [b"dd", ...]}}),
    ],
)
def test_right_ports_are_equal(port, options):
    function = Function(GAME, port=port, **{"name": port.__name__} | options)
    assert shakedown.assert_equal(function, runs=2).frames == 800


def test_a_wrong_port_is_shrunk_within_its_ranges():
    def port(enemy: Enemy, damage: int) -> None:
        enemy.hp = max(enemy.hp - min(damage, 50), 0)

    function = Function(GAME, "hurt", port, ranges={"damage": (10, 99), "enemy.hp": (200, 300)})
    found = shakedown.run(function).divergence
    [[call]] = found.shrunk.scenario
    assert (found.field, call["damage"], call["enemy"]["hp"]) == ("enemy.hp", 51, 200)


def test_an_integer_that_does_not_fit_is_the_ports_fault():
    def port(n: int) -> int:
        return 2 * n

    fault = shakedown.run(Function(GAME, "twice", port)).fault
    assert (fault.side, "does not fit 32 signed bits" in fault.message) == ("port", True)


def test_a_port_without_a_result_waives_the_originals():
    report = shakedown.run(Function(GAME, "scale", scale), runs=1, search=0)
    assert any("any result" in it for it in report.waived)


def test_a_result_is_never_dropped():
    def unannotated(n: int):
        return 0

    def denied(enemy: Enemy, damage: int) -> None:
        return 0

    with pytest.raises(TypeError, match="`result` needs an annotation"):
        Function(GAME, "twice", unannotated)
    assert "-> None" in shakedown.run(Function(GAME, "hurt", denied)).fault.message


@pytest.mark.parametrize(
    "options", [{"ranges": {"c": (0, 1)}}, {"globals": {"c": "seed"}}, {"registers": {"c": "a0"}}]
)
def test_a_name_that_is_no_input_is_refused(options):
    with pytest.raises(shakedown.Error, match="`c` names nothing"):
        Function(GAME, "average", average, **options)


def test_it_records_pickles_and_shards_as_any_suite(tmp_path):
    function = Function(GAME, "lerp", lerp)
    shakedown.record(function, tmp_path / "lerp.rec", runs=1)
    copy = pickle.loads(pickle.dumps(function))
    assert shakedown.check(tmp_path / "lerp.rec", copy)
    shards = [shakedown.run(it, runs=2, shard=(n, 2)) for n, it in enumerate((function, copy), 1)]
    assert shakedown.merge(shards)


def test_an_effect_that_is_not_compared_must_be_waived():
    def port(n: int) -> int:
        return n

    assert shakedown.run(Function(GAME, "counted", port), runs=1).status == "inconclusive"
    assert shakedown.run(Function(GAME, "counted", port, ignore=["calls"]), runs=1)


def test_hooks_serve_a_constructor_that_fails_without_them(tmp_path):
    def second(unused: int, n: int) -> int:
        return n

    elf, base = GAME.with_name("effects.elf"), 0x200000
    roll = shakedown.Program(elf).address("roll")
    overlay = tmp_path / "level.prg"
    overlay.write_bytes(
        struct.pack("<4s7I32xI", b"MWo3", 1, base, 0, 4, 0, base + 64, base + 68, roll)
    )
    options = {"overlay": str(overlay), "runs": 1, "search": 0}
    with pytest.raises(shakedown.Fault):
        shakedown.run(Function(elf, "second", second), **options)
    assert shakedown.run(Function(elf, "second", second, hooks={"roll": lambda *_: 0}), **options)


def test_inputs_that_would_fill_the_memory_are_refused():
    def large(data: c_uint8 * 65536) -> None:
        pass

    with pytest.raises(shakedown.Error, match="at most 256 frames"):
        shakedown.run(Function(GAME, "average", large))


def test_of_two_nans_both_sides_keep_the_same():
    def lerp(a: Float, b: Float, t: Float) -> Float:
        return (b - a) * t + a

    assert shakedown.run(Function(GAME, "lerp", lerp), float="ieee", search=0)


def test_a_list_is_neither_a_range_nor_a_type():
    def listed(items: list[int]) -> int:
        return 0

    with pytest.raises(TypeError, match=r"as \(1, 100\)"):
        Function(GAME, "average", average, ranges={"a": [1, 100]})
    with pytest.raises(TypeError, match="`items` needs a type"):
        Function(GAME, "average", listed)
