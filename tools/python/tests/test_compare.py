"""`shakedown.compare`, on the example project."""

import shutil
from pathlib import Path

import pytest

import shakedown

EXAMPLE = Path(__file__).parents[3] / "examples" / "compare"


@pytest.fixture(autouse=True)
def in_example(tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(EXAMPLE, tmp_path / "project"))


def test_a_project_gives_each_function_its_verdict():
    found = shakedown.compare(html="page.html")
    assert not found
    assert [it.verdict for it in found.functions] == ["identical", "equal", "diverged"]
    assert found["enemy_count"]
    assert {"name": "difficulty", "value": "3", "returned": False} in found["enemy_hit"].difference[
        "input"
    ]
    assert "DIVERGED" in str(found)
    assert "enemy_hit" in Path("page.html").read_text()


def test_two_files_and_one_function():
    assert shakedown.compare(
        "expected/enemy.o", Path("build/enemy.o"), "enemy_count", float="truncate"
    )
    with pytest.raises(shakedown.Error, match="enemy_miss"):
        shakedown.compare(functions=["enemy_miss"])
    with pytest.raises(FileNotFoundError):
        shakedown.compare("expected/enemy.o", "absent.o")
