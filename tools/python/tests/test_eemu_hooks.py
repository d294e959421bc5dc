"""Hooks, and the `Stop` that is shared with the scripts' own module."""

import traceback

import pytest

import eemu_rs
from guest import CALLER, CODE, DATA, HOOKED, SP, machine, python, returning, words


def test_a_hook_gets_unsigned_arguments_after_the_delay_slot():
    m, seen = machine(CALLER), []

    def hook(*arguments):
        seen.extend([arguments, m.r[8:12], m.r[31]])
        m.f[0] = m.f[12]
        return -5

    m.hooks[HOOKED], m.f[12] = hook, 99
    assert m.call(CODE, [1, -1, 3, 4, 5, 6, 7, 8]) == 0xFFFFFFFC
    assert seen == [(m, 2, 0xFFFFFFFF, 3, 4), [5, 6, 7, 8], CODE + 12]
    assert (m.f[0], m.steps) == (99, 6)


@pytest.mark.parametrize("address", [HOOKED, 0, 0x0F000000, 0x80000000 + HOOKED])
def test_a_hook_needs_no_code_and_its_result_is_sign_extended(address):
    m = machine()
    m.hooks[address] = lambda *_: 7 << 32 | 0x80000000
    assert (m.call(address), m.r[2], m.steps) == (0x80000000, 0xFFFFFFFF80000000, 1)


@pytest.mark.parametrize("result", [None, 1.5, "1"])
def test_a_result_must_be_an_int(result):
    m = machine(CALLER)
    m.hooks[HOOKED] = lambda *_: result
    with pytest.raises(TypeError, match=r"hook at 0x00180000 returned .*, not an int"):
        m.call(CODE)


def test_hooks_is_a_mapping():
    m, first, second = machine(), lambda *_: 1, lambda *_: 2
    hooks = m.hooks
    hooks.update({4: first})
    assert (hooks.setdefault(4, second), hooks.setdefault(8, second)) == (first, second)
    assert (len(hooks), 4 in hooks, 12 in hooks, hooks.get(None)) == (2, True, False, None)
    assert (list(hooks), list(hooks.keys())) == ([4, 8], [4, 8])
    assert (list(hooks.values()), dict(hooks.items())) == ([first, second], hooks.copy())
    saved = hooks.copy()
    assert (hooks.pop(4), hooks.pop(4, None)) == (first, None)
    del hooks[8]
    with pytest.raises(KeyError):
        del hooks[8]
    with pytest.raises(TypeError, match="callable"):
        hooks[4] = 4
    m.hooks = {12: first}
    m.hooks = hooks
    hooks.clear()
    hooks.update(saved)
    m.hooks = m.hooks
    assert (m.hooks, m.call(4), m.call(8)) == ({4: first, 8: second}, 1, 2)
    hooks.clear()
    assert not m.hooks


def test_hooks_change_between_and_during_calls():
    m = machine(CALLER)
    m.mem[HOOKED : HOOKED + 8] = words(returning(10))
    assert m.call(CODE) == 11

    def once(m, *_):
        del m.hooks[HOOKED]
        m.hooks[CODE + 12] = lambda m, *_: m.set32(31, eemu_rs.RETURN_SENTINEL) or 30
        return 20

    m.hooks[HOOKED] = once
    assert m.call(CODE) == 30
    m.hooks.clear()
    assert m.call(CODE) == 11


def test_a_nested_call_starts_afresh_and_the_outer_one_goes_on_at_the_restored_ra():
    m = machine([*CALLER, *returning(40)])

    def hook(m, *_):
        m.set32(SP, 0x01FF0000)
        saved = list(m.r)
        result = m.call(CODE + 20)
        assert (m.r[SP], m.r[16]) == (eemu_rs.STACK_TOP, 0)
        m.r = saved
        return result

    m.hooks[HOOKED] = hook
    assert m.call(CODE) == 41


def test_endless_nesting_is_an_error():
    m = machine(CALLER)
    m.hooks[HOOKED] = lambda m, *_: m.call(CODE)
    with pytest.raises(RecursionError):
        m.call(CODE)
    m.hooks[HOOKED] = lambda *_: 1
    assert m.call(CODE) == 2


@pytest.mark.parametrize("kind", [eemu_rs.Stop, StopIteration, KeyError, SystemExit])
def test_an_exception_arrives_unchanged_with_its_traceback(kind):
    m, error = machine(CALLER), kind("from the hook")

    def failing(*_):
        raise error

    m.hooks[HOOKED], m.hooks[DATA] = lambda m, *_: m.call(DATA), failing
    with pytest.raises(kind) as caught:
        m.call(CODE)
    assert caught.value is error
    assert [it.name for it in traceback.extract_tb(error.__traceback__)][-3:] == [
        "<lambda>",
        "call",
        "failing",
    ]
    m.hooks[HOOKED] = lambda *_: 1
    assert m.call(CODE) == 2


STRINGS = {name: HOOKED + 16 * index for index, name in enumerate(eemu_rs.HLE)}
A, B = DATA, DATA + 8


@pytest.mark.parametrize(
    ("name", "arguments", "result", "memory"),
    [
        ("strlen", [A], 3, b"abc\0...."),
        ("strcpy", [A, B], A, b"abz\0...."),
        ("strcat", [A, B], A, b"abcabz\0."),
        ("memcpy", [A + 1, A, 3], A + 1, b"aabc...."),
        ("memmove", [A, A + 1, 3], A, b"bc\0\0...."),
        ("memset", [A, 0x141, 2], A, b"AAc\0...."),
        ("strcmp", [A, B], -23, b"abc\0...."),
        ("strncmp", [B, A, 3], 1, b"abc\0...."),
        ("memcmp", [A, B, 3], -1, b"abc\0...."),
    ],
)
@pytest.mark.parametrize("wrapped", [False, True])
def test_built_in_hooks(name, arguments, result, memory, wrapped):
    m = machine(symbols=STRINGS)
    m.mem[A : A + 12] = b"abc\0....abz\0"
    built_in = m.hooks[STRINGS[name]]
    if wrapped:
        m.hooks[STRINGS[name]] = lambda m, *_: built_in(m, *arguments)
    assert eemu_rs.sx(m.call(STRINGS[name], [] if wrapped else arguments), 32) == result
    assert m.mem[A : A + 8] == memory


def test_only_named_functions_are_hooked_and_they_can_be_unhooked():
    m = machine(returning(77), symbols={"strlen": CODE})
    assert m.hooks == {CODE: eemu_rs.HLE["strlen"]}
    with pytest.raises(eemu_rs.Stop, match="unmapped"):
        m.call(CODE, [0x0F000000])
    m.hooks.pop(CODE)
    assert m.call(CODE) == 77


RAISE = """
import guest
try:
    guest.machine().load(-1, 4)
except Exception as error:
    raised = error
"""
OWN_STOP = "class Stop(Exception): pass"


@pytest.mark.parametrize(
    ("module", "imports"),
    [
        (OWN_STOP, "import eemu, eemu_rs"),
        (OWN_STOP, "import eemu_rs, eemu"),
        ("from eemu_rs import *", "import eemu, eemu_rs"),
        ("from eemu_rs import *", "import eemu_rs, eemu"),
    ],
)
def test_stop_is_that_of_the_scripts_own_module(tmp_path, module, imports):
    (tmp_path / "eemu.py").write_text(module)
    check = "print(type(raised) is eemu.Stop is eemu_rs.Stop)"
    assert python(imports + RAISE + check, cwd=tmp_path) == "True\n"


def test_both_stops_catch_if_the_scripts_module_comes_on_the_path_later(tmp_path):
    (tmp_path / "eemu.py").write_text(OWN_STOP)
    imports = "from eemu_rs import Stop; sys.path.append(sys.argv[1]); import eemu"
    check = "print(isinstance(raised, Stop), isinstance(raised, eemu.Stop))"
    assert python(imports + RAISE + check, str(tmp_path)) == "True True\n"


def test_stop_without_the_scripts_module(tmp_path):
    check = "print(type(raised), 'eemu' in sys.modules)"
    assert python(RAISE + check, cwd=tmp_path) == "<class 'eemu_rs.Stop'> False\n"
