"""A pytest plugin that shows a line for each suite that passed, whose output pytest holds back."""

from typing import Any

PASSED: list[str] = []


def pytest_terminal_summary(terminalreporter: Any) -> None:
    if PASSED:
        terminalreporter.section("shakedown")
    for line in PASSED:
        terminalreporter.write_line(line)
    PASSED.clear()
