"""The exception of a guest's failure, which scripts know as `eemu.Stop`."""

import importlib
import sys
from functools import cache

OwnStop = type("Stop", (Exception,), {"__module__": "eemu_rs"})


def shared_stop() -> type[Exception]:
    """The scripts' own class if their `eemu` can be imported, and otherwise ours."""
    try:
        return getattr(importlib.import_module("eemu"), "Stop", OwnStop)
    except ImportError:
        return OwnStop


def make_stop(message: str) -> Exception:
    """An exception that both modules' `Stop` catch, even if `eemu` came on the path later."""
    ours = sys.modules["eemu_rs"].Stop
    return _joined(getattr(sys.modules.get("eemu"), "Stop", ours), ours)(message)


@cache
def _joined(theirs: type[Exception], ours: type[Exception]) -> type[Exception]:
    return theirs if issubclass(theirs, ours) else type("Stop", (ours, theirs), {})
