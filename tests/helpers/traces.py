"""Looking for words in the bytes of a save."""

import subprocess
import sys

_READ = "import sys; [sys.stdout.buffer.write(open(it, 'rb').read()) for it in sys.argv[1:]]"


def bytes_beside(db):
    """Of the file and those beside it. Another process reads them, or this would drop its locks."""
    paths = [it for it in db.parent.glob(f"{db.name}*") if not it.name.endswith("-lock")]
    reading = [sys.executable, "-I", "-S", "-c", _READ, *paths]
    return subprocess.run(reading, capture_output=True, check=True).stdout


def traces(db, *words):
    """Those of the words that are there, in any letter case."""
    text = bytes_beside(db).decode(errors="ignore").casefold()
    return [it for it in words if it.casefold() in text]
