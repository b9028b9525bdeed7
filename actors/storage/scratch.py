"""A folder for files that last only as long as a block."""

from pathlib import Path
from tempfile import TemporaryDirectory


def scratch_folder(within: Path | None = None) -> TemporaryDirectory[str]:
    """Windows cannot remove a file that a virus scanner has open, and that must fail no work."""
    prefix = ".evenfall-" if within else "evenfall-"
    return TemporaryDirectory(prefix=prefix, dir=within, ignore_cleanup_errors=True)
