"""What PyInstaller must be told about Evenfall. It sets the names of the files here."""

from pathlib import Path

PACKAGE = Path(__file__).parents[2]


def hook_folders() -> list[str]:
    """PyInstaller finds this through an entry point."""
    return [str(Path(__file__).parent)]
