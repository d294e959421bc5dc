"""The example's suite and port, and wrong ports to catch."""

import runpy

from guest import ROOT

EXAMPLE = ROOT / "examples/python/test_enemy.py"
_example = runpy.run_path(str(EXAMPLE))
Enemy, Game, Port = (_example[name] for name in ("Enemy", "Game", "Port"))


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
