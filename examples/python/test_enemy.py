from ctypes import Structure, c_float, c_int32
from pathlib import Path

import shakedown


class Enemy(Structure):
    _fields_ = [("hp", c_int32), ("speed", c_float)]


class Game(shakedown.Suite):
    name = "enemy"
    program = Path(__file__).parent / "../rust/guest/game.elf"

    def set_up(self, m):
        m.hooks["play_sound"] = "nop"

    def draw(self, random):
        while True:  # a list of events for each frame
            yield [{"damage": random.randrange(60), "push": random.uniform(-8, 8)}]

    def apply(self, m, hit, out):
        m.call("enemy_hit", [hit["damage"], hit["push"]])
        out.add("enemy", m.read("enemy", Enemy))


class Port:
    def __init__(self, ps2):  # ps2(x) is a float that computes as the console does
        self.hp, self.speed = 100, ps2(0.0)

    def apply(self, hit, out):
        self.speed = self.speed * 0.75 + hit["push"]
        self.hp = self.hp - hit["damage"] if self.hp > hit["damage"] else 100
        out.add("enemy", {"hp": self.hp, "speed": self.speed})


def test_enemy_hit():
    shakedown.assert_equal(Game(Port))
