"""Commands that a user can copy into a shell."""

import re
import shlex
import sys


def for_posix(word: str) -> str:
    return shlex.quote(word) if re.search(r'["$`!]|\\([\\\n]|$)', word) else f'"{word}"'


def for_windows(word: str) -> str:
    """cmd knows only double quotes, and within those PowerShell gives `$` and ` a meaning."""
    if re.search("[$`]", word):
        return "'" + word.replace("'", "''") + "'"
    # A backslash is itself, except in a run that ends at a quote.
    return '"' + re.sub(r'(\\+)(?="|\Z)', r"\1\1", word).replace('"', '""') + '"'


def command_line(*words: object) -> str:
    """Double quotes are the ones that every shell takes, so they are used where they are safe."""
    quote = for_windows if sys.platform == "win32" else for_posix
    shown = (it if re.fullmatch(r"[\w./:=,+-]+", it) else quote(it) for it in map(str, words))
    return " ".join(["evenfall", *shown])
