"""The example's suite and port, and wrong ports to catch."""

import importlib
import sys

import shakedown
from guest import ROOT

EXAMPLE = ROOT / "examples/python/test_enemy.py"
sys.path.append(str(EXAMPLE.parent))
_example = importlib.import_module(EXAMPLE.stem)
Enemy, Game, Port = _example.Enemy, _example.Game, _example.Port


class SurvivesAtZero(Port):
    def apply(self, hit, out):
        self.speed = self.speed * 0.75 + hit["push"]
        self.hp = self.hp - hit["damage"] if self.hp >= hit["damage"] else 100
        out.add("enemy", {"hp": self.hp, "speed": self.speed})


class RaisesOnHardHits(Port):
    def apply(self, hit, out):
        if hit["damage"] > 50:
            raise LookupError(f"no table for {hit['damage']}")
        super().apply(hit, out)


def compare(original, port):
    class Fixed(Game):
        def apply(self, m, _, out):
            m.call("enemy_hit", [0, 0.0])
            out.add("it", original(m) if callable(original) else original)

    side = type("Side", (), {"apply": lambda _, __, out: out.add("it", port)})
    return shakedown.run(Fixed(lambda _: side()), runs=1, frames=2, shrink=False, ignore="enemy")
