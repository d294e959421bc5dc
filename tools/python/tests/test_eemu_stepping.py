"""Scripts that replace or drive single instructions, or that hold on to the machine's lists."""

import struct

import pytest

import eemu_rs
from eemu_rs import ANNUL, RETURN_SENTINEL, Stop, f_from_py
from guest import (
    A0,
    A1,
    CALLER,
    CODE,
    DATA,
    FOREVER,
    HOOKED,
    NOP,
    RA,
    SP,
    V0,
    addiu,
    duck,
    jr,
    machine,
    move,
    python,
    returning,
    special,
)
from shakedown import stand_ins

QMFC2_V0_VF1, PCPYLD_V0, ADD_S = 0x48220800, 0x70851389, 0x460D6000
VSQI_VF1_VI1, VLQD_VF2_VI1 = 0x4BE10B7D, 0x4BE20B7E
NEVER_TAKEN_LIKELY = 0x54000002
ALL_KINDS = [QMFC2_V0_VF1, PCPYLD_V0, ADD_S, NEVER_TAKEN_LIKELY, addiu(V0, 0, 9), jr(RA), NOP]


def watching(name, seen):
    def method(self, pc, *rest):
        seen.append((pc - CODE) // 4)
        return getattr(eemu_rs.Machine, name)(self, pc, *rest)

    return method


@pytest.mark.parametrize(
    ("name", "expected"),
    [("exec", [0, 1, 2, 3, 5, 6]), ("cop2", [0]), ("mmi", [1]), ("cop1_s", [2])],
)
@pytest.mark.parametrize("where", ["subclass", "mixin", "class", "instance"])
def test_an_override_sees_its_instructions_and_changes_nothing_else(name, expected, where):
    seen, plain = [], machine(ALL_KINDS)
    own = {name: watching(name, seen)}
    bases = (type("Mixin", (), own),) * (where == "mixin") + (eemu_rs.Vu0Machine,)
    m = type("Own", bases, own if where == "subclass" else {})(plain.p)
    if where == "class":
        setattr(type(m), name, own[name])
    if where == "instance":
        setattr(m, name, own[name].__get__(m))
    for it in m, plain:
        it.f[12] = f_from_py(1.5)
        assert it.call(CODE, [1, 2]) == 2
    assert (seen, m.state(), m.steps) == (expected, plain.state(), 6)


def test_an_override_decides_what_an_instruction_does():
    class Own(eemu_rs.Machine):
        def exec(self, pc, w):
            if w == 0x4C000000:
                return self.branch(pc, 2, self.r[A0], likely=True)
            return self.bad(pc, w) if w == 1 else super().exec(pc, w)

    m = Own(duck([0x4C000000, addiu(V0, 0, 5), 1, jr(RA), addiu(V0, V0, 1)]))
    assert m.call(CODE, [1]) == 6
    with pytest.raises(Stop, match="not interpreted, at 0x00100008"):
        m.call(CODE, [0])
    assert m.r[V0] == 0


@pytest.mark.parametrize("name", ["exec", "cop2"])
def test_a_stepped_machine_keeps_hooks_and_limits(name):
    m = type("Own", (eemu_rs.Machine,), {name: watching(name, [])})(duck([*CALLER, *FOREVER]))
    m.hooks[HOOKED] = lambda m, a0, *_: -a0
    assert (m.call(CODE, [4], limit=6), m.steps) == (0xFFFFFFFC, 6)
    m.hooks[HOOKED] = "return:7"
    assert (m.call(CODE), m.steps) == (8, 6)
    for start, limit in (CODE, 5), (CODE + 20, 70_000):
        with pytest.raises(Stop, match=f"limit of {limit} "):
            m.call(start, limit=limit)


@pytest.mark.parametrize("name", ["exec", "cop2"])
def test_compiled_code_gives_the_same_when_it_is_stepped(name):
    program, seen = eemu_rs.Program(stand_ins.KERNELS), []
    plain = eemu_rs.Machine(program)
    stepped = type("Own", (eemu_rs.Machine,), {name: watching(name, seen)})(program)
    for m in plain, stepped:
        m.call("vector_kernel", [20])
    assert (stepped.state(), stepped.mem == plain.mem) == (plain.state(), True)


def test_exec_gives_what_follows_an_instruction():
    m = machine()
    m.r[RA] = 0x1234
    words = [addiu(V0, 0, -3), jr(RA), 0x14000002, NEVER_TAKEN_LIKELY, 0x1000FFFF]
    assert [m.exec(CODE, it) for it in words] == [None, 0x1234, None, ANNUL, CODE]
    assert (m.r[V0], m.ea(0x8C40FFFF), m.steps) == (eemu_rs.M64 - 2, 0xFFFFFFFC, 0)
    m.exec(CODE, 0x46000032)  # c.eq.s f0, f0
    assert m.fcr31 & eemu_rs.C_BIT
    with pytest.raises(Stop, match="unknown instruction"):
        m.exec(CODE, 0x4C000000)


def test_trace_is_told_of_each_step():
    m, steps = machine(CALLER), []
    m.hooks[HOOKED], m.trace = lambda *_: 0, lambda *step: steps.append(step)
    m.call(CODE)
    assert steps[2:4] == [
        (CODE + 8, CALLER[2], HOOKED, HOOKED + 4),
        (HOOKED, None, CODE + 12, CODE + 16),
    ]
    assert (len(steps), steps[-1][2]) == (6, RETURN_SENTINEL)


def test_vu0s_memory_is_shared_with_its_instructions():
    m = machine([VSQI_VF1_VI1, jr(RA), NOP, VLQD_VF2_VI1, jr(RA), NOP])
    m.vumem, m.vi[1] = bytearray(4096), 2
    m.vset(1, 0b1010, [1, 2, 3, 4])
    m.call(CODE)
    assert struct.unpack_from("<4I", m.vumem, 32) == (1, 0, 3, 0)
    struct.pack_into("<I", m.vumem, 44, 8)
    m.call(CODE + 12)
    assert (m.vf[2], len(m.vumem)) == ([1, 0, 3, 8], 4096)


def test_a_hook_may_reset_the_steps_to_stay_under_the_limit():
    def breathe(m, *_):
        frames.append(m.steps)
        m.steps = 0
        if len(frames) == 50:
            raise Stop("done")
        return 0

    m, frames = machine([3 << 26 | HOOKED >> 2, NOP, 0x1000FFFD, NOP]), []
    m.hooks[HOOKED] = breathe
    with pytest.raises(Stop, match="done"):
        m.call(CODE, limit=10)
    assert frames == [3] + [5] * 49


def test_a_call_may_have_its_own_stack():
    assert machine([jr(RA), move(V0, SP)]).call(CODE, sp=0x1E00000) == 0x1E00000


def test_what_a_script_holds_on_to_survives_being_replaced():
    def nested(m, *_):
        saved = m.r, m.f, m.vf[1], m.hooks
        m.f, m.vf[1], m.hooks = [0] * 32, [0] * 4, {}
        result = m.call(CODE + 20)
        m.r, m.f, m.vf[1], m.hooks = saved
        return result

    m = machine([*CALLER, *returning(4)])
    m.hooks[HOOKED], m.f[3], m.vf[1][2] = nested, 7, 8
    assert (m.call(CODE), m.f[3], m.vf[1][2], m.hooks) == (5, 7, 8, {HOOKED: nested})


def test_memory_is_flat_and_nothing_traps():
    store, load = 0xAC850001, 0x8C820001  # sw a1, 1(a0); lw v0, 1(a0)
    m = machine([store, jr(RA), load, jr(RA), special(0x20, V0, A0, A1)])
    assert [m.call(CODE, [at, 0x11223344]) for at in (0, DATA)] == [0x11223344] * 2
    assert m.call(CODE + 12, [0x7FFFFFFF, 1]) == 0x80000000
    m.store(DATA, 20, -2)
    assert (m.load(DATA, 20, signed=True), m.load(DATA, 0)) == (-2, 0)
    assert m.mem.count(b"\xff" * 19) == 1


def test_the_scripts_own_module_lends_annul_and_any_name_that_is_missing(tmp_path):
    (tmp_path / "eemu.py").write_text("ANNUL = object(); _round = 5")
    script = f"""
        import eemu_rs, eemu, guest
        flow = guest.machine().exec(0, {NEVER_TAKEN_LIKELY})
        print(flow is eemu.ANNUL is eemu_rs.ANNUL, eemu_rs._round, hasattr(eemu_rs, "absent"))
    """
    assert python(script, cwd=tmp_path) == "True 5 False\n"
