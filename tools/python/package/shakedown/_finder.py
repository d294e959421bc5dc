"""Finds the suite that a command line names."""

import importlib
import inspect
import sys
from pathlib import Path

from ._native import Error
from ._suite import Suite


def find(text: str) -> Suite:
    """`text` is `FILE.py:NAME` or `MODULE:NAME`. NAME is a suite, or makes one from nothing."""
    source, _, name = text.rpartition(":")
    if not source:
        raise Error(f"name the suite in that file too, as in {text}:NAME")
    folder = None
    if source.endswith(".py"):
        if not Path(source).is_file():
            raise Error(f"{source}: there is no such file")
        folder, source = Path(source).parent, Path(source).stem
    sys.path.insert(0, str((folder or Path()).absolute()))
    module = importlib.import_module(source)
    if folder and not Path(getattr(module, "__file__", "")).parent.samefile(folder):
        raise Error(f"{text}: another module is named `{source}`, so rename the file")

    members = vars(module)
    found = members.get(name)
    if callable(found) and not inspect.isabstract(found):
        found = found()
    if not isinstance(found, Suite):
        suites = [key for key, it in members.items() if isinstance(it, Suite)]
        advice = f"choose from {', '.join(suites)}" if suites else "add `suite = Game(Port)`"
        raise Error(f"{text} is not a suite: {advice}")
    return found
