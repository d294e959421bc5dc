"""`mem`, `load` and `store`."""

import gc
import random
import struct
import weakref

import pytest

import eemu_rs
from guest import CALLER, CODE, DATA, HOOKED, machine, returning, words


def test_a_new_machine_holds_the_load_segments_and_the_overlay_alone():
    overlay = type("Overlay", (), {"base": 0x400800, "data": bytearray(b"MWo3")})
    m = machine(returning(1), overlay=overlay)
    expected = bytearray(32 << 20)
    expected[CODE : CODE + 8], expected[0x400800:0x400804] = words(returning(1)), b"MWo3"
    assert len(m.mem) == eemu_rs.RAM
    assert m.mem == expected
    assert type(m.pristine) is bytes
    assert m.pristine == expected


def test_a_program_that_was_edited_gives_a_machine_with_the_edit():
    m = machine(returning(1))
    m.p.elf.data = bytearray(b"head" + words(returning(2)))
    assert eemu_rs.Machine(m.p).call(CODE) == 2
    m.p.elf.data[8] = 3
    assert eemu_rs.Machine(m.p).call(CODE) == 3


@pytest.mark.parametrize("size", range(1, 17))
def test_load_and_store_are_little_endian_at_any_alignment(size):
    m, rng = machine(), random.Random(size)
    for value in [0, -1, 1 << 8 * size - 1, -(1 << 200) + 5, rng.getrandbits(140)]:
        address = DATA + rng.randrange(4080, 4100)
        m.mem[address - 1 : address + size + 1] = b"\xaa" * (size + 2)
        m.store(address, size, value)
        stored = (value % 256**size).to_bytes(size, "little")
        assert m.mem[address - 1 : address + size + 1] == b"\xaa" + stored + b"\xaa"
        assert m.load(address, size) == int.from_bytes(stored, "little")
        signed = int.from_bytes(stored, "little", signed=True)
        assert m.load(address, size, True) == m.load(address, size, signed=1) == signed


def test_addresses_are_masked_to_32_bits():
    m = machine()
    m.store(DATA + (5 << 64), 4, 7)
    m.store(0, 1, 9)
    assert (m.load(DATA - (1 << 32), 4), m.mem[0]) == (7, 9)


@pytest.mark.parametrize("address", [eemu_rs.RAM - 3, eemu_rs.RAM, 0x70000000, 0x80000000, -4])
def test_past_the_end_of_ram_is_a_stop(address):
    m = machine()
    with pytest.raises(eemu_rs.Stop, match="read of"):
        m.load(address, 4)
    with pytest.raises(eemu_rs.Stop, match="write to"):
        m.store(address, 4, -1)
    assert m.load(eemu_rs.RAM - 4, 4) == 0


def test_wrong_widths_and_values_are_refused():
    m = machine()
    with pytest.raises(eemu_rs.Stop):
        m.load(DATA, 1 << 40)
    with pytest.raises(TypeError):
        m.store(DATA, 4, 1.5)


def test_slices_behave_as_a_bytearrays():
    m, rng, model = machine(), random.Random(0), bytearray(eemu_rs.RAM)
    for _ in range(300):
        near = rng.choice([0, DATA, -40, eemu_rs.RAM - 20])
        start, stop = (near + rng.randrange(39) for _ in range(2))
        index = slice(start, stop, rng.choice([None, 1, 3, -1, -2]))
        data = rng.randbytes(len(model[index]))
        if data:
            model[index] = data
        m.mem[index] = rng.choice([bytes, bytearray, memoryview, list])(data)
        assert m.mem[index] == model[index]
    m.mem[-1] = model[-1] = 200
    assert m.mem[eemu_rs.RAM - 1] == 200
    assert bytes(m.mem) == model


def test_ram_keeps_its_size():
    m = machine()
    with pytest.raises(ValueError, match="cannot change its size"):
        m.mem[DATA : DATA + 4] = b"abc"
    with pytest.raises(IndexError):
        m.mem[eemu_rs.RAM]
    with pytest.raises(ValueError, match="range"):
        m.mem[0] = 256
    with pytest.raises(TypeError):
        m.mem[0:4] = 4
    assert m.changed() == []


def test_searching():
    m = machine()
    m.mem[DATA : DATA + 5] = b"hello"
    assert m.mem.index(0, DATA) == DATA + 5
    assert (m.mem.find(b"llo"), m.mem.find(b"llo", 0, DATA + 4)) == (DATA + 2, -1)
    assert b"hell" in m.mem
    assert eemu_rs._cstr(m, DATA + 1) == b"ello"
    with pytest.raises(ValueError, match="not found"):
        m.mem.index(b"absent")


def test_changed_lists_the_runs_that_differ_below_the_stack():
    m = machine(returning(1))
    m.mem[DATA + 4094 : DATA + 4099] = b"abcd\0"
    m.store(CODE, 1, 0xFF)
    m.mem[0x01EFEFFF:0x01EFF001] = b"xy"
    assert m.changed() == [(CODE, CODE + 1), (DATA + 4094, DATA + 4098), (0x01EFEFFF, 0x01EFF000)]
    m.mem[:] = m.pristine
    assert m.changed() == []


def test_the_buffer_is_live_both_ways():
    m = machine()
    view = memoryview(m.mem)
    view[DATA] = 5
    m.store(DATA + 1, 1, 6)
    assert (m.load(DATA, 1), view[DATA + 1], len(view), view.readonly) == (5, 6, 32 << 20, False)
    m.mem[DATA + 1 : DATA + 3] = view[DATA : DATA + 2]
    assert struct.unpack_from("3B", m.mem, DATA) == (5, 5, 6)


def by_store(m):
    return lambda address, word: m.store(address, 4, word)


def by_slice(m):
    return lambda address, word: m.mem.__setitem__(slice(address, address + 4), words([word]))


def by_pack_into(m):
    return lambda address, word: struct.pack_into("<I", m.mem, address, word)


def by_a_kept_view(m):
    view = memoryview(m.mem).cast("I")
    return lambda address, word: view.__setitem__(address // 4, word)


WAYS = [by_store, by_slice, by_pack_into, by_a_kept_view]


@pytest.mark.parametrize("way", WAYS)
@pytest.mark.parametrize("calls", [1, 250])
def test_a_write_to_code_is_seen_by_the_next_call(way, calls):
    m = machine(returning(0))
    write, pages = way(m), range(CODE, CODE + 8 * 4096, 4096)
    for value in range(1, 5):
        for page in pages:
            for offset, word in enumerate(returning(value)):
                write(page + 4 * offset, word)
        assert {m.call(page) for page in pages for _ in range(calls)} == {value}


@pytest.mark.parametrize("way", WAYS)
def test_a_hooks_write_to_code_is_seen_by_the_same_call(way):
    m = machine(CALLER)
    write = way(m)
    m.hooks[HOOKED] = lambda _, step, *__: write(CODE + 16, CALLER[4] - 1 + step) or 100
    assert [m.call(CODE, [step - 1]) for step in (1, 2, 3)] == [101, 102, 103]


def test_a_buffer_outlives_its_machine():
    m = machine(returning(1))
    m.itself, view, alive = m, memoryview(m.mem), weakref.ref(m)
    del m
    gc.collect()
    others = [machine(returning(2)) for _ in range(4)]
    view[DATA : DATA + 4] = b"safe"
    assert view[CODE : CODE + 8] == words(returning(1))
    assert all(other.changed() == [] for other in others)
    del view
    gc.collect()
    assert alive() is None


def test_a_second_init_cannot_free_the_memory_under_a_buffer():
    m = machine(returning(1))
    view = memoryview(m.mem)
    with pytest.raises(RuntimeError, match="already"):
        m.__init__(m.p)
    assert view[CODE : CODE + 8] == words(returning(1))
