"""`shakedown.port`, against the stand-ins and against frames of the real engine."""

import json
import os
import struct
from ctypes import Structure, c_float, c_int8, c_int16, c_uint8, c_uint64
from pathlib import Path

import pytest

import shakedown
from shakedown.port import Action, FieldWorld, Manager, Node, Shake

Vector = c_float * 4
BOUNDS = (-24000, -24000, 24000, 24000)


class Slot(Structure):
    _fields_ = [
        *[("power", c_int8, 4), ("cycle", c_uint8, 4), ("rot", c_uint8, 4)],
        *[("time", c_int16), ("dirc", c_int16), ("_spare", c_int16)],
    ]


class Field(shakedown.Suite):
    name, program, overlay = "field-in-python", shakedown.stand_ins.CAMERA, "gcmn"

    def set_up(self, m):
        m.run_constructors()
        m.write("sfList", (c_uint64 * 8)(*[15] * 8))
        m.write("camID", c_int16(1))
        self.camera, self.player, self.point = (m.alloc(bytes(0x70)) for _ in range(3))
        m.store("activeCamPtr", 4, self.camera)
        m.store("plw+0x20", 4, self.player)
        m.hooks.update({"ccView::SetView": "nop", "ccCam::SetMatrix_PosTarget": self.keep})

    def keep(self, m, _, eye, target, __):
        self.shown = [m.read(it, c_float * 3) for it in (eye, target)]

    def draw(self, random):
        while True:
            eye = [random.uniform(22000, 25000) for _ in range(3)]
            near = [[x + random.uniform(-1500, 1500) for x in eye] for _ in range(3)]
            yield [[[random.randrange(it) for it in (3, 3, 9, 4)], eye, *near]]

    def apply(self, m, event, out):
        request, *points = event
        places = self.camera, self.camera + 16, self.player + 0x40, self.point
        for place, point in zip(places, points, strict=True):
            m.write(place, Vector(*point, 1))
        out.add("in range", in_range := m.call("checkCameraShakeRange", [self.point]) & 255)
        if in_range:
            m.call("cameraShake", request)
        m.call("cameraShockAbsorber")
        m.call("cameraSet")
        out.add("camera", self.shown)
        out.add("state", [m.read("vibrateForce", c_float), m.load("oscillator", 2, True)])
        out.add("matrix", m.read("vibrateMatrix", Vector * 4))
        out.add("rand", m.rand_state)
        out.add("slots", m.read("sfList", Slot * 8))
        out.add("z", m.read("vibrateOffset+8", c_float))
        out.add("turn", [m.load("vibrateCycle", 2, True), m.load("vibrateRotate", 4, True)])


class FieldPort:
    def __init__(self, model):
        self.world = FieldWorld(BOUNDS, model)

    def apply(self, event, out):
        world, (request, eye, target, player, point) = self.world, event
        world.set_camera(eye, target)
        world.set_player(player)
        out.add("in range", world.in_shake_range(point))
        world.effect(*request, point)
        world.end_frame()
        world.absorb()
        out.add("camera", world.camera_set())
        out.add("state", [world.force, world.oscillator])
        out.add("matrix", world.matrix)
        out.add("rand", world.rand_state)
        names = [name for name, *_ in Slot._fields_ if name != "_spare"]
        out.add("slots", [dict(zip(names, slot, strict=True)) for slot in world.slots])
        out.add("z", world.offset)
        out.add("turn", [world.cycle, -1 if world.rotate is None else world.rotate])


@pytest.mark.parametrize("model", ["console", "truncate", "ieee"])
def test_the_field_port_equals_the_stand_in(model):
    shakedown.assert_equal(Field(FieldPort), float=model, runs=2, frames=150)


def test_ieee_floats_are_the_hosts():
    ieee = shakedown.ieee
    assert ((ieee(1) / 3).bits, ieee.from_int(2**31 - 1)) == (0x3EAAAAAB, 0x4F000000)
    nan = ieee(-1).sqrt()
    assert (nan == nan, nan != nan, nan < 1, bool(nan), int(nan)) == (False, True, False, True, 0)
    with pytest.raises(ValueError, match="no order"):
        ieee.compare(nan.bits, 0)


def test_the_shake_alone():
    shake = Shake()
    shake.start(2, 2, 20, 0)
    shake.absorb()
    eye, _ = shake.apply((0, -900, 300), (0, 0, 150))
    assert (shake.slots[0], shake.cycle, shake.rotate) == ((2, 2, False, 19, 0), 4, None)
    assert (round(float(shake.offset)), round(float(eye[2]))) == (30, 315)
    assert repr(shake) == "<Shake with force 30.0, console floats>"


def test_notes_the_cone_and_the_wrap():
    world = FieldWorld(BOUNDS)
    world.set_camera((0, 0, 0), (0, 100, 0))
    world.set_player((23000, 0, 0))
    world.rand_state = 0
    world.enemy_note(0x8002, 1, (0, -500, 0))
    assert world.slots[0][0] == -1
    world.enemy_note(0x8002, 1, (0, 500, 0))
    assert (world.slots[0][:4], world.rand_state) == ((1, 2, True, 20), 1)
    assert [world.in_cone((100, 100, 0), it) for it in (0x1F00, 0x2100)] == [False, True]
    assert world.wrap((-23000, 0, 7)) == (25000, 0, 7)


def decode(value):
    if isinstance(value, list):
        return [decode(item) for item in value]
    if isinstance(value, dict):
        arguments = {key: decode(item) for key, item in value.items() if key != "type"}
        return getattr(Action, value["type"])(**arguments)
    return struct.unpack(">f", bytes.fromhex(value))[0]


@pytest.mark.skipif(not os.environ.get("SHAKEDOWN_REFERENCE"), reason="needs SHAKEDOWN_REFERENCE")
def test_the_actions_give_the_engines_frames():
    path = Path(os.environ["SHAKEDOWN_REFERENCE"], "cocos-values.json")
    for scenario in json.loads(path.read_text())["scenarios"]:
        manager, node = Manager(), Node(decode(scenario["position"]), decode(scenario["rotation"]))
        manager.rand_state = int(scenario["rand_state"], 16)
        for frame, (dt, expected) in enumerate(
            zip(scenario["dt"], scenario["frames"], strict=True)
        ):
            for entry in scenario["actions"]:
                if entry["before_frame"] == frame:
                    manager.run(node, decode(entry["action"]))
            manager.step(decode(dt))
            bits = [struct.pack(">f", it).hex() for it in (*node.position, node.rotation[0])]
            assert [*bits, manager.running(node)] == expected, (scenario["name"], frame)


def test_managing_actions():
    manager, nodes, turn = Manager(), [Node() for _ in range(4)], Action.rotate_by(1, 80)
    runs = [manager.run(node, turn) for node in nodes]
    manager.cancel(runs[0])
    manager.cancel_all(nodes[1])
    nodes[2].paused, manager.time_scale = True, 2
    manager.step(0)
    manager.step(0.125)
    assert [node.rotation[0] for node in nodes] == [0, 0, 0, 20]
    assert [manager.running(node) for node in nodes] == [0, 0, 1, 1]


def test_a_pause_lasts_only_while_the_node_has_actions():
    manager, nodes, turn = Manager(), [Node() for _ in range(5)], Action.rotate_by(1, 80)
    manager.pause(nodes[0])
    for node in nodes[2:]:
        manager.exit(node)
    for node in nodes:
        manager.run(node, turn)
    manager.pause(nodes[1])
    manager.resume(nodes[3])
    manager.enter(nodes[4])
    manager.step(0)
    manager.step(0.25)
    assert [node.rotation[0] for node in nodes] == [20, 0, 0, 20, 20]
    assert [node.paused for node in nodes] == [False, False, True, True, False]


def test_a_parabola_has_either_cosine():
    def height(**cosine):
        manager, node = Manager(), Node()
        # The height cancels the cosine of 60 degrees, as a float.
        manager.run(node, Action.parabola_to(1, (1, 0), (1, 0), -0.50000077, **cosine))
        manager.step(0)
        manager.step(0.5)
        return node.position[1]

    assert height() == height(cosine="double") > height(cosine="float") == 0
    with pytest.raises(ValueError, match="cosf"):
        height(cosine="cosf")


def test_an_action_that_would_be_huge_is_refused():
    action = Action.rotate_by(1, 80)
    with pytest.raises(ValueError, match="at most 1000 parts"):
        for _ in range(20):
            action = Action.spawn(action, action)
