"""The command line."""

import atexit
import gc
import sys

from .scenarios.cli.dispatch import dispatch


def main() -> None:
    # The process is ours. A tick makes many short-lived objects, and next to no cycles.
    gc.set_threshold(50_000)
    atexit.register(gc.freeze)
    sys.exit(dispatch(sys.argv[1:]))


if __name__ == "__main__":
    main()
