import subprocess
from pathlib import Path

import pytest

import shakedown

HERE = Path(__file__).parent
GAME = HERE / "../rust/guest/game.elf"
ENEMY_HIT = """
    struct Enemy { int hp; float speed; } enemy;
    void enemy_hit(int damage, float push);
"""


@pytest.fixture(scope="module")
def library():
    subprocess.run(["make", "-C", HERE], check=True)
    return HERE / "libport.so"


@pytest.mark.parametrize("model", ["console", "truncate"])
def test_enemy_hit(library, model):
    port = shakedown.CFunction(library, ENEMY_HIT)
    ranges = {"damage": range(1000), "enemy.hp": range(1, 101)}
    test = shakedown.Function(GAME, "enemy_hit", port, ranges=ranges, hooks={"play_sound": "nop"})
    shakedown.assert_equal(test, float=model)
