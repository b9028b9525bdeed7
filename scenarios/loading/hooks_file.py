"""Running a scenario's hooks file."""

import os
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from difflib import get_close_matches
from importlib.machinery import ModuleSpec, SourceFileLoader
from importlib.util import module_from_spec
from pathlib import Path
from types import ModuleType

from ...actors.state.hooks import HOOK_FAULTS, Hooks, users_traceback
from ...actors.values.errors import HookFailedError, InvalidError, NotFoundError, quoted, suggesting

_IMPORTING = threading.RLock()


def _is_in(folder: Path, module: object) -> bool:
    spec = getattr(module, "__spec__", None)
    places = spec and (spec.submodule_search_locations or [spec.origin or ""])
    return any(Path(place).parent == folder for place in places or ())


@contextmanager
def _beside(module: ModuleType, folder: Path) -> Iterator[None]:
    """Let a hooks file import its neighbours, and keep them from another story's of their name."""
    borrowed = folder not in (Path(entry).resolve() for entry in sys.path)
    before = set(sys.modules)
    sys.modules[module.__name__] = module
    if borrowed:
        sys.path.insert(0, str(folder))
    try:
        yield
    finally:
        sys.modules.pop(module.__name__, None)
        if borrowed:
            new = sys.modules.keys() - before
            own = {name for name in new if "." not in name and _is_in(folder, sys.modules[name])}
            for name in new:
                if name.partition(".")[0] in own:
                    del sys.modules[name]
            sys.path[:] = [entry for entry in sys.path if entry != str(folder)]
            sys.path_importer_cache.pop(str(folder), None)


def load_hooks(path: Path) -> Hooks:
    """The file is run afresh at each load, so that no state carries from one world to the next."""
    if not os.path.isfile(path):  # noqa: PTH113 - Path.is_file raises for a name that is too long.
        beside = path.parent.glob("*.py") if os.path.isdir(path.parent) else ()  # noqa: PTH112
        names = {other.stem: other.name for other in beside}
        meant = next((names[it] for it in get_close_matches(path.stem, names, n=1)), None)
        repair = suggesting(meant, "Its path is relative to the scenario file.")
        raise NotFoundError(f"there is no file {quoted(path.name)} in {path.parent}.{repair}")
    loader = SourceFileLoader(f"_evenfall_hooks_{path.stem}", str(path.resolve()))
    module = module_from_spec(ModuleSpec(loader.name, loader, origin=loader.path))
    module.__file__ = loader.path
    try:
        with _IMPORTING, _beside(module, path.resolve().parent):
            # Not by the loader, whose cached bytecode can miss an edit made within the second.
            code = compile(path.read_bytes(), loader.path, "exec", dont_inherit=True)
            exec(code, vars(module))
    except HOOK_FAULTS as fault:
        raise HookFailedError(f"{path.name} failed to load: {users_traceback(fault)}") from fault
    hooks = getattr(module, "hooks", None)
    if not isinstance(hooks, Hooks):
        raise InvalidError(f"{path.name} must set `hooks = evenfall.Hooks()`.")
    return hooks
