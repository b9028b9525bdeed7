"""Print each benchmark's figures beside its peer's: python tests/benchmarks/run.py [NAME …]"""

import subprocess
import sys
from importlib import import_module

from aims import HEADING, line

NAMES = [
    "nights",
    "curves",
    "quiet",
    "tellings",
    "reasoning",
    "reads",
    "relevance",
    "meaning",
    "scale",
    "city",
    "growth",
    "bystanders",
    "ageing",
    "compacting",
    "startup",
    "shipping",
    "frames",
    "seeds",
    "stories",
    "batches",
    "motives",
]


def main(names):
    if not set(names) <= set(NAMES):
        sys.exit(f"{__doc__}\nThe names are: {' '.join(NAMES)}")
    if len(names) == 1:
        for row in import_module(names[0]).measure():
            print(line(*row), flush=True)
        return
    print(HEADING, flush=True)
    for name in names:  # Each in a process of its own, so that none inherits another's heap.
        subprocess.run([sys.executable, __file__, name], check=True)


if __name__ == "__main__":
    sys.stdout.reconfigure(encoding="utf-8")
    main(sys.argv[1:] or NAMES)
