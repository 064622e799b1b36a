"""The `flockwork` command."""

import signal
import sys

from . import _core


def main() -> int:
    # The command has its own way with Ctrl-C.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    return _core.main(["flockwork", *sys.argv[1:]])


if __name__ == "__main__":
    sys.exit(main())
