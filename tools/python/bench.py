"""Times the Python package, and prints Markdown tables. Install a release build first.

python tools/python/bench.py                 # beside PyPI's `unicorn`, and each command
python tools/python/bench.py --script-rate   # frames a second of tools/test_camera_shake.py
"""

import argparse
import resource
import runpy
import shlex
import struct
import sys
import tempfile
import timeit
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import unicorn
from unicorn import mips_const

import eemu_rs
import shakedown

ROOT = Path(__file__).resolve().parents[2]
EMPTY, CALLER, HOOKED, DATA, END = 0x100000, 0x100010, 0x100030, 0x200000, 0x100100
RETURN = [0x03E00008, 0]
# move s0, ra; jal HOOKED; nop; jr s0; nop
CALL = [0x03E08025, 0x0C000000 | HOOKED >> 2, 0, 0x02000008, 0]
CODE = [(EMPTY, RETURN), (CALLER, CALL), (HOOKED, RETURN)]
SEGMENTS = [(address, struct.pack(f"<{len(words)}I", *words)) for address, words in CODE]

Work = Callable[[], object]


def seconds(*works: Work, rounds: int = 7) -> list[float]:
    """The best time of each, taken in turns so that a busy spell slows them all."""
    counts = [max(1, int(0.02 / timeit.timeit(work, number=3) * 3)) for work in works]
    pairs = list(zip(works, counts, strict=True))
    times = [[timeit.timeit(work, number=n) / n for work, n in pairs] for _ in range(rounds)]
    return [min(column) for column in zip(*times, strict=True)]


def duration(time: float) -> str:
    unit, scale = ("ns", 1e9) if time < 1e-6 else ("µs", 1e6) if time < 1e-3 else ("ms", 1e3)
    return f"{time * scale:,.{1 if time * scale < 100 else 0}f} {unit}"


def with_shakedown() -> dict[str, Work]:
    m = eemu_rs.Machine(eemu_rs.Program.from_segments(SEGMENTS))
    m.hooks[HOOKED] = lambda machine, a0, *_: a0 + 1
    return {
        "An empty call": lambda: m.call(EMPTY),
        "A call through a Python hook": lambda: m.call(CALLER, [41]),
        "`store` of 4 bytes": lambda: m.store(DATA, 4, 7),
        "`load` of 4 bytes": lambda: m.load(DATA, 4),
    }


def with_unicorn() -> dict[str, Work]:
    uc = unicorn.Uc(unicorn.UC_ARCH_MIPS, unicorn.UC_MODE_MIPS32 | unicorn.UC_MODE_LITTLE_ENDIAN)
    uc.mem_map(0, eemu_rs.RAM)
    for address, code in SEGMENTS:
        uc.mem_write(address, code)
    a0, v0 = mips_const.UC_MIPS_REG_A0, mips_const.UC_MIPS_REG_V0

    def hook(uc: Any, *_: object) -> None:
        uc.reg_write(v0, uc.reg_read(a0) + 1)

    def call(address: int, *arguments: int) -> object:
        uc.reg_write(mips_const.UC_MIPS_REG_SP, eemu_rs.STACK_TOP)
        uc.reg_write(mips_const.UC_MIPS_REG_RA, END)
        for index, argument in enumerate(arguments):
            uc.reg_write(a0 + index, argument)
        uc.emu_start(address, END)
        return uc.reg_read(v0)

    uc.hook_add(unicorn.UC_HOOK_CODE, hook, begin=HOOKED, end=HOOKED)
    return {
        "An empty call": lambda: call(EMPTY),
        "A call through a Python hook": lambda: call(CALLER, 41),
        "`store` of 4 bytes": lambda: uc.mem_write(DATA, struct.pack("<I", 7)),
        "`load` of 4 bytes": lambda: struct.unpack("<I", uc.mem_read(DATA, 4))[0],
    }


def beside_unicorn() -> Iterator[str]:
    yield f"| From Python | `eemu_rs` | `unicorn` {unicorn.__version__} | Times faster | Target |"
    yield "| --- | --- | --- | --- | --- |"
    baselines = with_unicorn()
    for name, work in with_shakedown().items():
        results = work(), baselines[name]()
        if name != "An empty call" and results[0] != results[1]:
            raise SystemExit(f"{name}: the two give different results: {results}")
        ours, theirs = seconds(work, baselines[name])
        times = f"{duration(ours)} | {duration(theirs)}"
        yield f"| {name} | {times} | {theirs / ours:.1f} | at least 5 |"


def machines() -> Iterator[str]:
    program = eemu_rs.Program(shakedown.stand_ins.CAMERA, "gcmn")

    def peak_after(count: int) -> float:
        for _ in range(count):
            eemu_rs.Machine(program).call("cameraShockAbsorber")
        kilobytes = 1024 if sys.platform == "darwin" else 1
        return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / kilobytes / 1024

    few, many = peak_after(10), peak_after(1000)
    (new,) = seconds(lambda: eemu_rs.Machine(program))
    yield "| Machines from Python | Measured | Target |"
    yield "| --- | --- | --- |"
    yield f"| Making and dropping one | {duration(new)} | under 5 ms |"
    yield f"| Peak memory after 10, and after 1,000 more | {few:.1f} MB, {many:.1f} MB | flat |"


def commands(folder: Path) -> Iterator[str]:
    example = runpy.run_path(str(ROOT / "examples/python/test_enemy.py"))
    suite, recording = example["Game"](example["Port"]), folder / "camera.rec"
    probe = shlex.join([sys.executable, "-m", "shakedown", "probe"])
    works: dict[str, Work] = {
        f'`run("{name}")`': lambda name=name: shakedown.run(name)  # type: ignore[misc]
        for name in shakedown.SUITES
    }
    works |= {
        "`run` of the Python example's suite": lambda: shakedown.run(suite),
        "`replay(0)`": lambda: shakedown.replay(0),
        "`replay(0).timeline`": lambda: shakedown.replay(0).timeline,
        '`record("camera", file)`': lambda: shakedown.record("camera", recording),
        "`check(file)`": lambda: shakedown.check(recording),
        "`run(html=file)`": lambda: shakedown.run(html=folder / "page.html"),
        "`run(port_cmd=...)`, with the package's `probe`": lambda: shakedown.run(port_cmd=probe),
    }
    yield "| Command from Python, at the default size | Time |"
    yield "| --- | --- |"
    for name, work in works.items():
        if not (result := work()):
            raise SystemExit(f"{name}:\n{result}")
        yield f"| {name} | {duration(min(timeit.repeat(work, number=1, repeat=3)))} |"


def script_rate() -> float:
    script = runpy.run_path(str(ROOT / "tools/test_camera_shake.py"))
    totals, time = script["compare"]()
    return float(totals["equal eyes and targets"] / time)


def main() -> None:
    parser = argparse.ArgumentParser(description="Time the Python package.")
    parser.add_argument("--script-rate", action="store_true", help="print that one number")
    if parser.parse_args().script_rate:
        print(round(script_rate()))
        return
    with tempfile.TemporaryDirectory() as folder:
        # Memory comes first, while the peak is still that of machines alone.
        tables = [machines(), beside_unicorn(), commands(Path(folder))]
        print("\n\n".join("\n".join(table) for table in tables))


if __name__ == "__main__":
    main()
