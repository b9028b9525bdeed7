"""Lets PyInstaller find a copy that was installed with `pip install -e`.

It asks only the finders of the folders on a path, and such a copy is in none of them.
"""

import importlib.util
import sys
from typing import Any, cast

_WHEREVER_INSTALLED = "<evenfall>"


def pre_find_module_path(api: Any) -> None:
    # All that is asked of a finder is `find_spec(name)`.
    sys.path_importer_cache[_WHEREVER_INSTALLED] = cast(Any, importlib.util)
    api.search_dirs = [*api.search_dirs, _WHEREVER_INSTALLED]
