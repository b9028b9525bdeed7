"""How many connections a service can have, and still open the files that its world needs."""

import sys

_CONNECTIONS = 10_000
_OWN_FILES = 64
"""For the world's file and its readers, forks, compaction, imports and hooks."""


def room_for_connections() -> int:
    """It raises the limit on open files, which begins at 256 on macOS and 1,024 on Linux."""
    if sys.platform == "win32":
        return _CONNECTIONS
    import resource

    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    wanted = _CONNECTIONS + _OWN_FILES  # Under 10,240, past which macOS may refuse.
    files = wanted if hard == resource.RLIM_INFINITY else min(wanted, hard)
    if soft != resource.RLIM_INFINITY and soft < files:
        resource.setrlimit(resource.RLIMIT_NOFILE, (files, hard))
    return max(1, files - _OWN_FILES)
