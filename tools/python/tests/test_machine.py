"""`shakedown.Program`, `shakedown.Machine` and `shakedown.Float`."""

import ctypes
import pickle
import struct
from ctypes import c_double, c_float, c_int16, c_int64, c_uint32

import pytest

import shakedown
from enemy import Enemy, Game, compare
from guest import CALLER, CODE, HOOKED, NOP, RA, SP, V0, jr, move, words
from shakedown import Float, Machine, Program, console, stand_ins, truncate


def machine(code):
    return Machine(Program.from_segments([(CODE, words(code))]))


def test_programs_name_addresses_and_pickle(tmp_path):
    (symbols := tmp_path / "symbol_addrs.txt").write_text("mine = 0x00383e34;\n")
    program = pickle.loads(pickle.dumps(Program(stand_ins.CAMERA, "gcmn", symbols)))
    assert program.address("mine") == program.address("sfList+4")
    assert [it.name for it in program.search("W2PPos")] == ["W2PPos__8ccPlayerFPfPf"]
    assert program.sha256 == shakedown.run("field", runs=1, frames=1).executable.sha256
    assert repr(program).endswith("STANDIN.ELF (eabi64)>")
    assert pickle.loads(pickle.dumps(machine([1]).program)).read(CODE - 1, 3) == b"\0\1\0"


def test_bad_input_names_its_cause(tmp_path):
    with pytest.raises(FileNotFoundError, match=r"No such file or directory: .*absent\.elf"):
        Program(tmp_path / "absent.elf")
    with pytest.raises(shakedown.Error, match=r"test_machine\.py"):
        Program(__file__)
    with pytest.raises(shakedown.Error, match="did you mean `sfList`"):
        Machine(stand_ins.CAMERA).load("sflist_", 4)
    with pytest.raises(ValueError, match="`truncate`"):
        Machine(stand_ins.CAMERA, float="nearest")
    with pytest.raises(shakedown.Error, match="not all in RAM"):
        Program(stand_ins.CAMERA).read(0x01FFFFFF, 2)


def test_globals_by_name_and_type():
    m = Machine(Game.program)
    m.write("enemy", Enemy(hp=50, speed=2.0))
    m.call("enemy_hit", [8, 0.25])
    enemy = m.read("enemy", Enemy)
    assert (enemy.hp, enemy.speed, m.read("enemy+4", c_float).value) == (42, 1.75, 1.75)
    m.reset()
    assert (enemy.hp, m.read("enemy", Enemy).hp) == (42, 100)


@pytest.mark.parametrize(
    "field", [ctypes.c_void_p, ctypes.POINTER(c_float), ctypes.c_char_p, c_int16.__ctype_be__]
)
def test_types_of_the_host_are_refused(field):
    kind = type("Host", (ctypes.Structure,), {"_fields_": [("field", field * 2)]})
    with pytest.raises(TypeError, match="not guest data"):
        machine([]).read(CODE, kind)


def test_a_fault_names_its_place_and_leaves_the_machine_usable():
    m = Machine(Game.program)
    with pytest.raises(shakedown.Fault, match=r"hardware register(.|\n)*hook play_sound"):
        m.call("enemy_hit", [200, 0.0])
    m.hooks["play_sound"] = lambda m, sound, *_: heard.append(sound)
    heard = []
    m.call("enemy_hit", [200, 0.0])
    assert heard == [7]


def test_arguments_and_results_of_each_type():
    m = machine([jr(RA), move(V0, 4), jr(RA), 0x46006006])  # mov.s f0, f12
    assert (m.call(CODE, [-1]), m.call(CODE, [-1], returns="int")) == (0xFFFFFFFF, -1)
    assert m.call(CODE, [c_int64(-1 << 40)], returns="long") == -1 << 40
    assert m.call(CODE, [c_double(0.1)], returns="double") == 0.1
    assert m.call(CODE + 8, [console.from_bits(0x7F800001)], returns="float").bits == 0x7F800001
    signalling = c_float.from_buffer_copy(words([0x7F800001]))
    assert m.call(CODE + 8, [signalling], returns="float").bits == 0x7F800001
    assert m.call(CODE, [c_int16(-2)], returns="int") == -2
    m.hooks[HOOKED] = lambda *_: 1.5
    assert m.call(HOOKED, returns="float") == 1.5


@pytest.mark.parametrize("number", [1 << 32, -(1 << 31) - 1, 1 << 200])
def test_no_integer_is_cut(number):
    m = machine([jr(RA), move(V0, 4)])
    m.hooks[HOOKED] = lambda *_: number
    for call in lambda: m.call(CODE, [number]), lambda: m.call(HOOKED):
        with pytest.raises(OverflowError, match="more than 32 bits"):
            call()


def test_a_quad_fills_its_register():
    m, wide = machine([jr(RA), 0x70A014A9]), shakedown.Quad(3 << 100 | 5)  # por v0, a1, zero
    result = m.call(CODE, [0, wide], returns="quad")
    assert (result, m.load(m.alloc(wide), 16)) == (wide, wide)
    assert compare(result, shakedown.Quad(5)).divergence.field == "it[1]"


def test_any_register_can_be_passed_and_none_is_cleared_without_a_word():
    m = machine([jr(RA), move(V0, 8), jr(RA), 0x48220800])  # qmfc2 v0, vf1
    assert [m.call(CODE, registers={it: 42}) for it in (8, "t0")] == [42, 42]
    vector = (c_uint32 * 4)(1, 0, 0, 2)
    assert m.call(CODE + 8, registers={"vf1": vector}, returns="quad") == 2 << 96 | 1
    m.r[8] = 42
    with pytest.raises(ValueError, match=r'registers=."t0"'):
        m.call(CODE)
    with pytest.raises(ValueError, match="no register is named `t11`"):
        m.call(CODE, registers={"t11": 1})


def test_variadic_floats_travel_as_doubles_in_integer_registers():
    code = words([0x00C01025, jr(RA), 0x00E01825])  # v0, v1 = a2, a3
    m = Machine(Program.from_segments([(CODE, code)], abi="o32"))
    assert m.call(CODE, [1, ..., 0.1], returns="long") == 0x3FB999999999999A


def test_a_value_may_not_overrun_the_global_that_is_named():
    m = Machine(Game.program)
    for overrun in (
        lambda: m.write("enemy+4", c_int64(1)),
        lambda: m.store("enemy+7", 2, 1),
        lambda: m.read("enemy", Enemy * 2),
    ):
        with pytest.raises(shakedown.Error, match="enemy"):
            overrun()


def test_constructors_run_once_with_the_hooks_that_are_given():
    def world(m):
        return m.load("worldman", 4) != 0

    assert world(Machine(stand_ins.CAMERA, overlay="gcmn"))
    m = Machine(stand_ins.CAMERA, overlay="gcmn", constructors=False)
    assert not world(m)
    [first, *_] = m._constructors()
    calls = []
    m = Machine(m.program, hooks={first: lambda *_: calls.append(1)})
    m.run_constructors()
    assert calls == [1]
    with pytest.warns(RuntimeWarning, match="constructors failed"):
        m = Machine(m.program, hooks={first: lambda m, *_: m.load(0x60000000, 4)})
    del m.hooks[first]
    m.run_constructors()
    assert world(m)


def test_all_of_ram_can_be_saved_and_restored():
    m = Machine(stand_ins.CAMERA)
    saved = bytes(m.mem)
    m.write("vibrateOffset", Float(3))
    m.mem[0] = 1
    assert m.mem != saved
    m.mem[:] = saved
    assert (m.load("vibrateOffset", 4), m.mem.find(saved[:8])) == (0, 0)
    with pytest.raises(shakedown.Fault):
        m.load(0, 4)


def test_freed_memory_is_used_again():
    m = machine([])
    for _ in range(100):
        m.free(m.alloc(bytes(1 << 20)))
    with pytest.raises(ValueError, match="no block"):
        m.free(CODE)


def test_a_name_is_passed_as_its_address():
    m = Machine(stand_ins.CAMERA)
    m.write("vibrateOffset+4", Float(3))
    assert m.call("sceVu0InnerProduct", ["vibrateOffset"] * 2, returns="float") == 9


@pytest.mark.parametrize("data", [(c_float * 4)(), Enemy(), b"text", None])
def test_data_is_no_argument(data):
    with pytest.raises(TypeError, match="`alloc` gives an address"):
        machine([]).call(CODE, [data])


@pytest.mark.parametrize("value", [16, 1.5, Enemy])
def test_a_value_without_a_size_is_not_stored(value):
    with pytest.raises(TypeError, match="with a size"):
        machine([]).alloc(value)
    with pytest.raises(TypeError, match="with a size"):
        machine([]).write(CODE, value)


def test_a_nested_call_keeps_the_outer_ones_registers_and_stack():
    m = machine([*CALLER, jr(RA), move(V0, SP)])

    def hook(m, *_):
        m.set32(SP, 0x01FF0000)
        return m.call(CODE + 20)

    m.hooks[HOOKED] = hook
    assert m.call(CODE) == 0x01FF0001


def test_allocations_checkpoints_and_the_scratchpad():
    m = machine([jr(RA), NOP])
    text = m.alloc(b"text\0")
    m.checkpoint()
    m.write(text, c_uint32(0x41))
    m.store(0x70000000, 4, 5)
    assert (m.c_string(text), m.load(0x70000000, 4)) == (b"A", 5)
    m.reset()
    assert (m.c_string(text), m.load(0x70000000, 4)) == (b"text", 0)


def test_a_shared_objects_imports_are_served():
    m = Machine(stand_ins.IMPORTS)
    m.run_constructors()
    m.lrand48_state = 1 << 16 | 0x330E
    assert m.call("draw_below", [1000]) == 484
    with pytest.raises(shakedown.Fault, match="nobody_serves_this"):
        m.call("call_unserved", [1])


def test_stand_ins_by_name():
    m = machine([])
    m.hooks.update({CODE: "rand", HOOKED: "return:-2"})
    m.rand_state = 0
    assert (m.call(CODE), m.rand_state, m.call(HOOKED, returns="int")) == (0, 1, -2)
    with pytest.raises(shakedown.Error, match="rnad"):
        m.hooks[CODE] = "rnad"


def test_floats_compute_by_their_model():
    almost_two = console.from_bits(0x3FFFFFFF)
    assert ((almost_two * 1).bits, (1 * almost_two).bits) == (0x3FFFFFFF, 0x3FFFFFFE)
    assert (1 * truncate(almost_two)).bits == 0x3FFFFFFF
    x = Float(6)
    assert [x + 2, 2 + x, x - 2, 2 - x, x / 2, 3 / x, -x, abs(-x)] == [8, 8, 4, -4, 3, 0.5, -6, 6]
    assert ((x * x).sqrt(), int(x / -4), float(x), (x / 0).bits) == (6, -1, 6.0, 0x7FFFFFFF)
    assert (x < 7, x >= 7, x == "6", bool(-Float(0)), {6: "found"}[x]) == (
        *[True, *[False] * 3],
        "found",
    )
    assert (repr(x), f"{x} {x:.2f}") == ("<Float 6.0 0x40c00000>", f"{x!r} 6.00")


def test_floats_and_models_pickle():
    model, value = pickle.loads(pickle.dumps((truncate, truncate.from_bits(0x3FFFFFFF))))
    assert (model, (1 * value).bits) == (truncate, 0x3FFFFFFF)


@pytest.mark.parametrize(
    "mistake",
    [
        lambda three: three * 0.5,
        lambda three: 0.5 * three,
        lambda three: 0.5 + three,
        lambda three: 6.0 / three,
        lambda three: 2.0**three,
        lambda three: three // 2,
        lambda three: 2.5 < three,  # noqa: SIM300
        lambda three: three == 3.0,
        lambda three: 1 + three,
        lambda three: three - console.add(three, three),
        lambda three: -three,
        float,
    ],
)
def test_a_pattern_is_never_taken_for_its_floats_value(mistake):
    with pytest.raises(TypeError, match="bit pattern"):
        mistake(console.from_int(3))


def test_a_pattern_is_its_float_beside_a_float_and_else_bits():
    three = console.from_int(3)
    assert [three * console(0.5), console(6) / three, console(three)] == [1.5, 2, 3]
    assert console(2) < three < console(4)
    assert (three, three >> 23, int(three) + 1) == (0x40400000, 128, 0x40400001)
    assert console.from_bits(console.mul(three, three)) == 9


def test_a_pattern_serves_wherever_bits_are_wanted():
    three, bits = console.from_int(3), 0x40400000
    assert (three & 0xFFFFFF, 1 << 31 | three, three ^ three) == (0x400000, 0xC0400000, 0)
    assert (hex(three), f"{three:08x}", {bits: 1}[three]) == ("0x40400000", "40400000", 1)
    assert struct.pack("<I", three) == three.to_bytes(4, "little") == b"\0\0\x40\x40"
    assert pickle.loads(pickle.dumps(three)) == c_uint32(three).value == bits
    m = machine([jr(RA), move(V0, 4)])
    address = m.alloc(c_uint32())
    m.store(address, 4, three)
    assert m.load(address, 4) == m.call(CODE, [three]) == bits
    assert m.call(CODE, registers={"a0": three}) == bits
    assert compare(three, bits)


def test_a_double_keeps_its_width_in_calls_memory_and_observations():
    m = machine([jr(RA), move(V0, 4)])
    tenth = m.call(CODE, [c_double(0.1)], returns="double")
    assert m.call(CODE, [tenth], returns="double") == m.read(m.alloc(tenth), c_double).value == 0.1
    assert compare(tenth, shakedown.Double(0.1))
    assert compare([tenth, shakedown.Double("nan")], (c_double * 2)(0.1, float("nan")))
    assert compare(tenth, shakedown.Double(0.1 + 2**-56)).divergence.ulps == 1
