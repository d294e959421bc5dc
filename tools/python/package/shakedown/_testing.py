"""A suite as the body of a pytest test."""

import os
import shlex
import sys
import traceback
from pathlib import Path
from typing import Unpack

from ._commands import command
from ._options import RunOptions
from ._program import StrPath
from ._report import Report
from ._suite import Suite


def assert_equal(
    suite: Suite | str, recording: StrPath | None = None, **options: Unpack[RunOptions]
) -> Report:
    """Runs a suite, and raises `AssertionError` with the report unless all is equal.

    The files in `regressions/` beside the calling file are replayed first, and the `SHAKEDOWN_`
    variables override the options. With `recording`, the port is checked against that file.
    """
    __tracebackhide__ = True
    callers = traceback.walk_stack(sys._getframe(1))
    files = [Path(frame.f_code.co_filename).absolute() for frame, _ in callers]
    folder = files[0].with_name("regressions")
    if folder.exists() and options.get("regressions") is None:
        options["regressions"] = folder
    report = Report(command(suite, options, RunOptions, None, _this_test(files)).test(recording))
    if not report:
        raise AssertionError(f"\n{report}\n")
    print(report)
    return report


def _this_test(files: list[Path]) -> str:
    """The command that runs the calling test alone, from any folder."""
    test = os.environ.get("PYTEST_CURRENT_TEST", "").rpartition(" (")[0]
    # pytest's path is relative to a root that it does not tell, but the file is on the stack.
    path, _, name = test.partition("::")
    for file in files:
        if name and file.name == Path(path).name:
            return shlex.join(["pytest", "-s", f"{file}::{name}"])
    return shlex.join([sys.executable, *sys.orig_argv[1:]])
