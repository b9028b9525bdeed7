"""What a frozen program needs that PyInstaller cannot learn from import statements."""

from PyInstaller.utils.hooks import copy_metadata

from evenfall.runtime.freezing import PACKAGE

_FOLDERS = ("actors", "runtime", "scenarios")
_DATA = ("scenarios/library", "scenarios/reports/assets")
_LEFT_OUT = ("freezing", "library", "pytest_items", "pytest_plugin")
_FOR_HOOKS_FILES = (
    *("array", "base64", "bisect", "calendar", "cmath", "configparser", "csv", "decimal"),
    *("fractions", "graphlib", "gzip", "heapq", "html", "http.client", "pprint", "sched"),
    *("statistics", "string", "textwrap", "tomllib", "urllib.request", "uuid", "zipfile"),
)
"""PyInstaller never reads a hooks file, so the common modules of Python's library are all named."""

# Public names and commands are imported on first use.
_modules = (
    path.relative_to(PACKAGE).with_suffix("").parts
    for folder in _FOLDERS
    for path in sorted((PACKAGE / folder).rglob("[!_]*.py"))
)
hiddenimports = [
    ".".join(("evenfall", *parts)) for parts in _modules if set(parts).isdisjoint(_LEFT_OUT)
]
hiddenimports += _FOR_HOOKS_FILES
excludedimports = ["distributed"]
datas = copy_metadata("evenfall") + [
    (str(PACKAGE / folder / "*.*"), f"evenfall/{folder}") for folder in _DATA
]
