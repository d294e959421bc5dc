"""The `shakedown` command."""

import signal
import sys

from . import _native


def main() -> int:
    # The command answers Ctrl-C itself. Python's handler would raise again once it returns.
    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, signal.SIG_DFL)
    return _native.main(["shakedown", *sys.argv[1:]])


if __name__ == "__main__":
    sys.exit(main())
