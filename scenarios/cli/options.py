"""Options that several commands take."""

import glob
import os
from collections.abc import Iterable, Iterator
from typing import Annotated

from cyclopts import Parameter

SetOption = Annotated[list[str] | None, Parameter(name="--set")]
Who = Annotated[list[str] | None, Parameter(consume_multiple=True, json_list=False)]


def expanded(paths: Iterable[str]) -> Iterator[str]:
    """Windows's shells leave `*` and `?` to the program. A pattern with no match stays as it is."""
    for path in paths:
        pattern = path.replace("[", "[[]")
        yield from [path] if os.path.lexists(path) else sorted(glob.glob(pattern)) or [path]  # noqa: PTH207
