"""What must be the very objects of the scripts' own `eemu`, if they have one."""

import importlib
import sys
from functools import cache
from typing import Any

OwnStop = type("Stop", (Exception,), {"__module__": "eemu_rs"})
ANNUL = object()


def theirs(name: str, ours: Any) -> Any:
    """What the scripts' `eemu` has under this name if it can be imported, and otherwise `ours`."""
    try:
        return getattr(importlib.import_module("eemu"), name, ours)
    except ImportError:
        return ours


def make_stop(message: str) -> Exception:
    """An exception that both modules' `Stop` catch, even if `eemu` came on the path later."""
    ours = sys.modules["eemu_rs"].Stop
    return _joined(getattr(sys.modules.get("eemu"), "Stop", ours), ours)(message)


@cache
def _joined(other: type[Exception], ours: type[Exception]) -> type[Exception]:
    return other if issubclass(other, ours) else type("Stop", (ours, other), {})
