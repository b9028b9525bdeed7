"""A scenario in a form that can be sent to another process, or to another machine."""

import ast
import inspect
import io
import os
import sys
import uuid
from collections.abc import Iterator, Mapping
from contextlib import suppress
from pathlib import Path, PosixPath, WindowsPath

from attrs import Factory, evolve, frozen

from ...actors.state.hooks import Hooks, functions_of
from ...actors.values.errors import InvalidError


@frozen(eq=False)
class Job:
    """`source` is a pickled `ScenarioSource`. The hooks are pickled too, or are in `hooks_file`.

    On another machine, `files` stands in for that file's folder.
    """

    source: bytes
    hooks: bytes | None
    hooks_file: str | None
    timeout_s: float | None
    files: Mapping[str, bytes] = Factory(dict)
    searched: range = range(0)
    """The seeds in which to look for what stops a rule, a goal or an action."""
    key: str = Factory(lambda: uuid.uuid4().hex)


def pickled(value: object) -> bytes:
    """For any system: a `WindowsPath` cannot be made on Linux, so a path goes as a `Path`."""
    import cloudpickle

    class Portable(cloudpickle.Pickler):  # type: ignore[misc]
        def reducer_override(self, it: object) -> object:
            if isinstance(it, PosixPath | WindowsPath):
                return Path, (it.as_posix(),)
            return super().reducer_override(it)

    file = io.BytesIO()
    Portable(file).dump(value)
    return file.getvalue()


def pickled_hooks(hooks: Hooks) -> bytes:
    """By value, so that each unpickling starts from the same globals and needs no file."""
    import cloudpickle

    homes = {it.__module__ for it in functions_of(hooks) if inspect.isfunction(it)}
    homes -= cloudpickle.list_registry_pickle_by_value()
    modules = [sys.modules[name] for name in homes if name in sys.modules]
    for module in modules:
        cloudpickle.register_pickle_by_value(module)
    try:
        return pickled(hooks)
    except Exception as error:
        raise InvalidError(
            f"these hooks cannot be sent to a worker process ({error}). Put them in a file, name "
            "it as `hooks` in the scenario, and give the scenario's path."
        ) from error
    finally:
        for module in modules:
            cloudpickle.unregister_pickle_by_value(module)


def _mentioned(source: bytes, folder: Path) -> Iterator[Path]:
    """The files that some code may mean by its imports and by the text in it."""
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.Constant) and isinstance(node.value, str):
            yield folder / node.value
        elif isinstance(node, ast.Import | ast.ImportFrom):
            names = [it.name for it in node.names]
            if isinstance(node, ast.ImportFrom):
                names = [node.module] if node.module and not node.level else []
            for top in (name.partition(".")[0] for name in names):
                yield folder / f"{top}.py"
                yield from (folder / top).rglob("*.py")


def with_files(job: Job) -> Job:
    """Add the hooks file, and what it imports or names in its own folder, hidden files apart."""
    if job.hooks_file is None:
        return job
    first = Path(job.hooks_file)
    files, left = dict[str, bytes](), [first]
    while left:
        path = left.pop()
        if not (path.is_relative_to(first.parent) and os.path.isfile(path)):  # noqa: PTH113
            continue
        name = path.relative_to(first.parent).as_posix()
        if name in files or (path != first and "/." in f"/{name}"):
            continue
        files[name] = path.read_bytes()
        if path == first or path.suffix == ".py":
            with suppress(SyntaxError, ValueError):
                left += _mentioned(files[name], first.parent)
    return evolve(job, files=files)
