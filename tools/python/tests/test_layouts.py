"""`ctypes` declarations, held to the layouts of the guest's compiler."""

import ctypes
import itertools
import random
import shutil
import subprocess
from ctypes import Structure, Union, c_bool, c_int32, c_uint8, c_uint32

import pytest

import shakedown
from enemy import compare
from guest import DATA

GCC = shutil.which("mipsel-linux-gnu-gcc")
INTEGERS = {
    "_Bool": c_bool,
    "signed char": ctypes.c_int8,
    "unsigned char": c_uint8,
    "short": ctypes.c_int16,
    "unsigned short": ctypes.c_uint16,
    "int": c_int32,
    "unsigned": c_uint32,
    "long long": ctypes.c_int64,
    "unsigned long long": ctypes.c_uint64,
}


def struct(*fields, base=Structure, **members):
    return type("Mine", (base,), {**members, "_fields_": list(fields)})


def holding(data):
    return shakedown.Machine(shakedown.Program.from_segments([(DATA, data)]))


class Declarations:
    """Random structs, each as C, as a `ctypes` class and as a value."""

    def __init__(self, seed):
        self.random, self.names = random.Random(seed), (f"n{it}" for it in itertools.count())

    def record(self, pack, depth=0):
        is_union = depth > 0 and self.random.random() < 0.3
        members = [self.member(pack, depth) for _ in range(self.random.randint(1, 6))]
        sources, fields, values = zip(*members, strict=True)
        anonymous = [name for name, *_ in fields if name[0] == "_"]
        settings = {"_pack_": pack, "_layout_": "ms"} if pack else {}
        align = self.random.choice([0] * 7 + [16])
        base = Union if is_union else Structure
        kind = struct(*fields, base=base, _anonymous_=anonymous, _align_=align, **settings)
        keyword = base.__name__.lower()[:6] + f" __attribute__((aligned({align})))" * bool(align)
        value = {k: v for it in values[: 1 if is_union else None] for k, v in it.items()}
        return f"{keyword} {{ {' '.join(sources)} }}", kind, value

    def member(self, pack, depth):
        name, roll = next(self.names), self.random.random()
        if roll < 0.15 and depth < 2:
            source, kind, value = self.record(pack, depth + 1)
            if roll < 0.05:
                return f"{source};", (f"_{name}", kind), value
            return f"{source} {name};", (name, kind), {f"{name}.{k}": v for k, v in value.items()}
        if roll < 0.2:
            return f"double {name};", (name, ctypes.c_double), {name: self.random.random()}
        spelling, kind = self.random.choice(list(INTEGERS.items()))
        most = 1 if kind is c_bool else 8 * ctypes.sizeof(kind)
        width = self.random.randint(1, most) if roll > 0.45 else most
        value = self.random.getrandbits(width) - (kind(-1).value < 0) * (1 << width - 1)
        if roll > 0.45:
            return f"{spelling} {name} : {width};", (name, kind, width), {name: value}
        if roll < 0.25:
            return f"{spelling} {name}[3];", (name, kind * 3), {f"{name}[2]": value}
        return f"{spelling} {name};", (name, kind), {name: value}


@pytest.mark.skipif(not GCC, reason="needs mipsel-linux-gnu-gcc")
@pytest.mark.parametrize("abi", [["-mabi=32"], ["-march=r5900", "-mabi=eabi", "-msingle-float"]])
def test_random_structs_are_read_and_written_as_gcc_lays_them_out(abi, tmp_path):
    declarations, cases, lines = Declarations(len(abi)), [], []
    for index in range(500):
        pack = declarations.random.choice([0, 0, 0, 0, 1, 2, 4, 8])
        source, kind, value = declarations.record(pack)
        fields = ", ".join(f".{name} = {number}" for name, number in value.items())
        lines += [f"#pragma pack({pack or ''})", f"{source} v{index} = {{ {fields} }};"]
        cases.append((f"v{index}", kind, value))
    (tmp_path / "all.c").write_text("\n".join([*lines, "void __start(void) {}"]))
    flags = ["-w", "-nostdlib", "-static", "-mno-abicalls", "-fno-pic", "-G0", *abi]
    subprocess.run([GCC, *flags, "-Wno-packed-bitfield-compat", "all.c"], cwd=tmp_path, check=True)

    m = shakedown.Machine(tmp_path / "a.out")
    for name, kind, value in cases:
        read, made = m.read(name, kind), shakedown.guest_struct(kind)()
        assert {path: eval(f"it.{path}", {"it": read}) for path in value} == value, name
        exec("\n".join(f"it.{path} = {number}" for path, number in value.items()), {"it": made})
        size = m.program.symbol_named(name).size
        assert bytes(made) == m.program.read(m.program.address(name), size), name


MIXED = struct(
    ("timer", c_uint32, 8), ("alive", c_bool, 1), ("mode", c_uint8, 3), twice=lambda _: 2
)
MIXED_BYTES = b"\x05\x0d\0\0"


def test_bit_fields_of_mixed_types_are_compared_where_the_guest_has_them():
    value = holding(MIXED_BYTES).read(DATA, MIXED)
    assert (value.timer, value.alive, value.mode, value.twice()) == (5, True, 6, 2)
    assert compare(value, {"timer": 5, "alive": True, "mode": 6})
    assert compare(value, shakedown.guest_struct(MIXED)(5, True, mode=6))
    assert compare(value, {"timer": 5, "alive": True, "mode": 0}).divergence.field == "it.mode"


@pytest.mark.parametrize("kind", [MIXED, MIXED * 2, struct(("inner", MIXED))])
def test_a_value_that_ctypes_has_misplaced_is_refused(kind):
    with pytest.raises(TypeError, match="guest_struct"):
        holding(b"\0").write(DATA, kind())
    with pytest.raises(shakedown.Error, match="guest_struct"):
        compare(kind(), kind())


def test_a_name_may_be_repeated_only_if_it_is_not_compared():
    twice = struct(("unk", c_int32), ("unk", c_uint8))
    with pytest.raises(shakedown.Error, match="two fields are named `unk`"):
        compare(twice(), twice())
    padded = struct(("_", c_uint8), ("hp", c_uint8), ("_", c_uint8), ("mp", c_uint8))
    assert compare(holding(b"\1\2\3\4").read(DATA, padded), {"hp": 2, "mp": 4})


def test_an_anonymous_members_fields_are_compared():
    kind = struct(
        ("kind", c_int32), ("_u", struct(("hp", c_int32), base=Union)), _anonymous_=["_u"]
    )
    assert compare(kind(kind=1, hp=2), kind(kind=1)).divergence.field == "it.hp"


@pytest.mark.parametrize("base", [MIXED, shakedown.guest_struct(MIXED)])
def test_a_subclass_adds_its_fields_after_those_of_its_base(base):
    value = holding(MIXED_BYTES + b"\7").read(DATA, struct(("extra", c_uint8), base=base))
    assert compare(value, {"timer": 5, "alive": True, "mode": 6, "extra": 7})


@pytest.mark.parametrize(
    "kind",
    [
        struct(("_next", ctypes.c_void_p), ("hp", c_int32)),
        struct(("flags", c_uint8, 3), base=ctypes.BigEndianStructure),
        struct(("flags", c_bool, 2)),
    ],
)
def test_what_cannot_be_placed_is_refused(kind):
    with pytest.raises(TypeError, match=r"not guest data|cannot have 2 bits"):
        holding(b"\0").read(DATA, kind)
