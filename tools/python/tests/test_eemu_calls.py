"""Registers, calls and the module's functions."""

import pytest

import eemu_rs
from eemu_rs import M64, M128, Stop, f_from_py
from guest import A0, A1, CODE, FOREVER, GP, NOP, RA, V0, addiu, jr, machine, returning, special
from shakedown import stand_ins


def test_a_call_starts_from_cleared_registers():
    m = machine([jr(RA), NOP])
    m.r = [M128] * 32
    m.call(CODE, (1, -2, 0x80000000, 1 << 32 | 4, 5, 6, 7, 8))
    arguments = [1, M64 - 1, 0xFFFFFFFF80000000, 4, 5, 6, 7, 8]
    assert m.r[:31] == [0] * 4 + arguments + [0] * 16 + [GP, 0x01FFF000, 0]
    assert m.r[31] & 0xFFFFFFFF == eemu_rs.RETURN_SENTINEL == 0xFFFFFFF0
    assert eemu_rs.STACK_TOP == 0x01FFF000


def test_no_gp_counts_as_zero():
    m = machine(returning(-1), gp=None)
    assert (m.call(CODE), m.r[28]) == (0xFFFFFFFF, 0)


def test_a_call_leaves_the_other_registers_alone():
    m = machine([jr(RA), 0x460D6000])  # add.s f0, f12, f13
    values = {"hi": M64, "lo": 2, "hi1": 3, "lo1": 4, "acc": 5, "q": 6, "vacc": [7, 8, 9, 10]}
    for name, value in values.items():
        setattr(m, name, value)
    m.f[12], m.f[13], m.vf[3], m.vi[2] = f_from_py(1.5), f_from_py(2), [1, 2, 3, 4], 77
    m.vf[3][1], m.fcr31 = 20, 1 << 23
    m.call(CODE)
    assert eemu_rs.f_to_py(m.f[0]) == 3.5
    assert {name: getattr(m, name) for name in values} == values
    assert (m.vf[3], m.vi[2], m.fcr31 >> 23 & 1) == ([1, 20, 3, 4], 77, 1)
    assert (len(m.vf), m.vf[0]) == (32, [0, 0, 0, f_from_py(1)])


def test_floats_are_truncated_unless_told_otherwise():
    def product(m):
        m.f[12], m.f[13] = 0x3F800000, 0x3FFFFFFF
        m.call(CODE)
        return m.f[0]

    m = machine([jr(RA), 0x460D6002])  # mul.s f0, f12, f13
    assert product(m) == eemu_rs.f_mul(0x3F800000, 0x3FFFFFFF) == 0x3FFFFFFF
    assert product(eemu_rs.Machine(m.p, float="console")) == 0x3FFFFFFE


def test_get_and_set():
    m = machine()
    m.set(5, -1, bits=128)
    m.set(5, 3 << 64 | 7)
    assert m.get(5) == m.r[5] == M64 << 64 | 7
    m.set32(5, 0x80000000)
    assert m.r[5] == M128 - 0x7FFFFFFF
    m.set(0, 1)
    m.set32(0, 1)
    assert m.r[0] == 0


def test_register_views_are_live_and_their_copies_are_not():
    m = machine()
    view, copies = m.r, [list(m.r), m.r[:], m.r.copy()]
    m.r[4:6] = 1, 2
    assert (view[4], view[-27], copies) == (1, 2, [[0] * 32] * 3)
    with pytest.raises(IndexError):
        m.f[32]
    with pytest.raises(ValueError, match="32 values"):
        m.r = [9] * 31
    assert m.r[4] == 1


def test_steps_and_limit():
    m = machine([NOP, *returning(1), *FOREVER])
    assert (m.call(CODE, limit=3), m.steps) == (1, 3)
    with pytest.raises(Stop, match="limit of 2 "):
        m.call(CODE, [], 2)
    with pytest.raises(Stop, match="limit of 5000000 "):
        m.call(CODE + 12)
    assert (m.call(CODE + 4), m.steps) == (1, 2)


def test_an_unknown_instruction_is_a_stop_with_the_programs_name_for_it():
    m = machine([0x4C000000, *returning(1)], name_at=lambda address: f"at_{address:x}")
    with pytest.raises(Stop, match=r"unknown instruction\s+at at_100000"):
        m.call(CODE)
    assert issubclass(Stop, Exception)
    assert m.call(CODE + 4) == 1


@pytest.mark.parametrize("keywords", [{}, {"ee_div": True, "vu": True, "vi": True}])
@pytest.mark.parametrize(("dividend", "low"), [(7, M64), (-7, 1)])
def test_division_by_zero_gives_the_consoles_result(keywords, dividend, low):
    m = eemu_rs.Machine(machine([jr(RA), special(0x1A, rs=A0, rt=A1)]).p, **keywords)
    m.call(CODE, [dividend, 0])
    assert (m.hi, m.lo) == (dividend & M64, low)


def test_run_until_keeps_the_registers_and_stops_before_its_end():
    m = machine([addiu(V0, V0, 1)] * 6 + [jr(RA), NOP])
    assert m.call(CODE) == 6
    m.run_until(CODE + 4, CODE + 16)
    assert (m.r[V0], m.steps, m.call(CODE)) == (9, 3, 6)
    with pytest.raises(Stop):
        m.run_until(CODE, CODE + 16, limit=2)


def test_overriding_store_warns_that_the_guest_does_not_use_it():
    with pytest.warns(RuntimeWarning, match="Watcher.store will not see"):

        class Watcher(eemu_rs.Machine):
            def store(self, *arguments): ...


def test_a_subclass_has_its_own_arguments_and_attributes():
    class Own(eemu_rs.machine_class()):
        def __init__(self, value):
            self.rand_state = self.reset = self.program = value
            super().__init__(machine(returning(value)).p)

    m = Own(7)
    assert (m.call(CODE), m.rand_state, m.reset, m.program) == (7, 7, 7, 7)


def test_float_helpers():
    two, three, minus_zero = f_from_py(2), f_from_py(3), 0x80000000
    functions = [eemu_rs.f_add, eemu_rs.f_sub, eemu_rs.f_mul]
    assert [eemu_rs.f_to_py(function(two, three)) for function in functions] == [5, -1, 6]
    assert (eemu_rs.f_div(two, three), f_from_py(2 / 3)) == (0x3F2AAAAA, 0x3F2AAAAB)
    assert eemu_rs.f_div(two, 0) == eemu_rs.FMAX == 0x7FFFFFFF
    assert eemu_rs.f_sqrt(f_from_py(-9)) == three
    assert eemu_rs.f_rsqrt(two, two) == eemu_rs.f_sqrt(two) == 0x3FB504F3
    assert [eemu_rs.f_from_int(it) for it in (-3, 0xFFFFFFFD)] == [f_from_py(-3)] * 2
    assert eemu_rs.f_from_int(0x7FFFFFFF) == 0x4EFFFFFF
    assert [eemu_rs.f_to_int(f_from_py(it)) for it in (-1.9, 1e20)] == [0xFFFFFFFF, 0x7FFFFFFF]
    assert [eemu_rs.f_cmp(it, 0) for it in (f_from_py(-1), minus_zero, two)] == [-1, 0, 1]
    assert eemu_rs.f_to_py(0x7F800000) == 2.0**128
    assert [eemu_rs.f_value(it) for it in (0xC0400000, 1)] == [(-3 << 22, -22), (0, -150)]
    assert eemu_rs.f_add(two, 0) + 1 == two + 1
    assert [eemu_rs.sx(it, 4) for it in (7, 8, 0x1F, -9)] == [7, -8, -1, 7]


def test_program_has_what_scripts_read():
    p = eemu_rs.Program(str(stand_ins.CAMERA), "gcmn")
    symbol = p.symbol_named("sfList")
    assert (symbol.name, symbol.value, symbol.size) == ("sfList", 0x00383E30, 64)
    assert (p.symbol_named("absent"), p.name_at(symbol.value + 8)) == (None, "sfList+0x8")
    assert (p.overlay.base, p.read(0x400800, 4), p.cstr(0x400800, 3)) == (0x400800, b"MWo3", b"MWo")
    assert (p.u32(p.symbol_named("shakePowerTbl").value), p.cstr(symbol.value)) == (0x41200000, b"")

    foreign = type("Foreign", (), {it: getattr(p, it) for it in ("elf", "overlay", "gp")})()
    foreign.symbol_named = p.symbol_named
    own, other = eemu_rs.Machine(p), eemu_rs.Machine(foreign)
    assert (own.mem == other.mem, own.p is p, other.p is foreign) == (True, True, True)


def test_constructors_run_only_in_run_ctors():
    p = eemu_rs.Program(stand_ins.CAMERA, overlay="gcmn")
    world = p.symbol_named("worldman").value
    m = eemu_rs.run_ctors(p)
    assert eemu_rs.Machine(p).load(world, 4) == 0
    assert eemu_rs.f_to_py(m.load(m.load(world, 4) + 0x420, 4)) == -24000
    with pytest.raises(ValueError, match="no overlay"):
        eemu_rs.run_ctors(eemu_rs.Program(stand_ins.CAMERA))
