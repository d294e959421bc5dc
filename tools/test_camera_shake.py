"""The game's camera shake against its port, compared after every call.

This is a script as `eemu` users write them: the game runs in `eemu_rs`, and the port answers
behind `shakedown probe`. It draws the scenario of the project Toyz/piney_apples, which
published its totals for the retail game.

    python tools/test_camera_shake.py
    SHAKEDOWN_ELF=disc/SLUS_202.67 python tools/test_camera_shake.py
"""

import json
import os
import random
import subprocess
import sys
import time
import unittest
from collections import Counter

import eemu_rs as eemu
from shakedown import stand_ins

PUBLISHED = {"shakes": 801, "shaking frames": 4406, "equal eyes and targets": 4800}

# The retail file may spell these names otherwise, but has them at these addresses.
RETAIL_ADDRESSES = {
    "vibrateOffset": 0x00383E70,
    "vibrateMatrix": 0x00383E80,
    "vibrateCycle": 0x00378994,
    "vibrateForce": 0x00378998,
    "vibrateRotate": 0x0037899C,
    "oscillator": 0x003789A0,
}
CAMERA, SYSTEM, SCRATCH = 0x01E00000, 0x01022000, 0x01032000
ONE = eemu.f_from_py(1.0)


class Game:
    """The original, in the state in which the camera's task starts."""

    def __init__(self, program):
        self.program, self.rand_state, self.points = program, 1, None
        self.at = {name: self.address(name) for name in ("sfList", *RETAIL_ADDRESSES)}
        self.m = m = eemu.machine_class()(program)
        m.hooks[self.address("rand")] = self.rand
        m.hooks[self.address("SetMatrix_PosTarget__5ccCamFPfPf")] = self.keep_points
        m.hooks[self.address("SetView__6ccViewFRC5ccCamPA4_f")] = lambda *_: 0
        for slot in range(8):
            m.store(self.at["sfList"] + 8 * slot, 1, 0x0F)
        m.store(self.address("camID"), 2, 1)
        m.store(self.address("activeCamPtr"), 4, CAMERA)
        m.store(CAMERA + 0x50, 4, CAMERA + 0x100)
        m.store(self.address("plw") + 0x20, 4, 0)
        m.store(self.address("ccSys"), 4, SYSTEM)
        m.store(SYSTEM + 0x25C, 4, SCRATCH)
        self.shake, self.absorber, self.set = map(
            self.address, ("cameraShake__Fiiii", "cameraShockAbsorber__Fv", "cameraSet__Fv")
        )

    def address(self, name):
        symbol = self.program.symbol_named(name)
        return RETAIL_ADDRESSES[name] if symbol is None else symbol.value

    def rand(self, *_):
        self.rand_state = (self.rand_state * 6364136223846793005 + 1) & eemu.M64
        return self.rand_state >> 32 & 0x7FFFFFFF

    def keep_points(self, m, _camera, eye, target, _):
        self.points = [self.words(eye, 4), self.words(target, 4)]
        return 0

    def words(self, address, count):
        return [self.m.load(address + 4 * index, 4) for index in range(count)]

    def slot(self, address):
        first, second = self.m.mem[address : address + 2]
        frames, angle = (self.m.load(address + offset, 2, True) for offset in (2, 4))
        return [eemu.sx(first, 4), first >> 4, second & 15, frames, angle]

    def state(self):
        m, at = self.m, self.at
        return {
            "sf": [self.slot(at["sfList"] + 8 * slot) for slot in range(8)],
            "force": m.load(at["vibrateForce"], 4),
            "cycle": m.load(at["vibrateCycle"], 2, True),
            "rotate": m.load(at["vibrateRotate"], 4, True),
            "matrix": self.words(at["vibrateMatrix"], 16),
            "z": m.load(at["vibrateOffset"] + 8, 4),
            "osc": m.load(at["oscillator"], 2, True),
            "rand": self.rand_state,
        }

    def camera_set(self, eye, target):
        for index, pattern in enumerate([*eye, ONE, *target, ONE]):
            self.m.store(CAMERA + 4 * index, 4, pattern)
        self.points = None
        self.m.call(self.set)
        return self.points


class Probe(subprocess.Popen):
    """The port, in a process of its own."""

    def __init__(self):
        command = [sys.executable, "-m", "shakedown", "probe", "camera", "--float", "truncate"]
        super().__init__(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)

    def expect(self, expected, where, *request):
        line = " ".join(map(str, request))
        print(line, file=self.stdin, flush=True)
        answer = json.loads(self.stdout.readline())
        if answer != expected:
            raise AssertionError(f"{where}, `{line}`:\n game {expected}\n port {answer}")


def draw_camera(rng):
    eye = [rng.uniform(0, 48000), rng.uniform(0, 48000), rng.uniform(-100, 600)]
    offset = [rng.uniform(-1500, 1500), rng.uniform(-1500, 1500), rng.uniform(-400, 100)]
    if rng.random() < 0.1:
        offset[:2] = rng.uniform(-150, 150), rng.uniform(-150, 150)
    target = [start + step for start, step in zip(eye, offset, strict=True)]
    return [[eemu.f_from_py(x) for x in point] for point in (eye, target)]


def play_frame(game, probe, rng, shakes, where, totals):
    for _ in range(rng.choice((1, 2, 3)) if shakes else 0):
        request = [rng.randrange(limit) for limit in (3, 3, 41, 4)]
        game.m.call(game.shake, request)
        probe.expect(game.state(), where, "shake", *request)
        totals["shakes"] += 1

    game.m.call(game.absorber)
    state = game.state()
    probe.expect(state, where, "absorb")
    totals["shaking frames"] += state["force"] != 0

    eye, target = draw_camera(rng)
    probe.expect(game.camera_set(eye, target), where, "set", *eye, *target)
    totals["equal eyes and targets"] += 1


def compare():
    """Gives the totals, and the seconds that the frames took, without starting any process."""
    program = eemu.Program(os.environ.get("SHAKEDOWN_ELF") or stand_ins.CAMERA, "gcmn")
    rng, totals, seconds = random.Random(41), Counter(), 0.0
    for run in range(12):
        game = Game(program)
        game.rand_state = rng.getrandbits(63)
        with Probe() as probe:
            probe.expect(game.state(), f"run {run}", "seed", game.rand_state)
            start = time.perf_counter()
            for frame in range(400):
                shakes = frame == 0 or rng.random() < 0.08
                play_frame(game, probe, rng, shakes, f"run {run}, frame {frame}", totals)
            seconds += time.perf_counter() - start
    return dict(totals), seconds


class CameraShake(unittest.TestCase):
    def test_published_totals(self):
        totals, _ = compare()
        print(", ".join(f"{count:,} {name}" for name, count in totals.items()))
        self.assertEqual(totals, PUBLISHED)


if __name__ == "__main__":
    unittest.main()
