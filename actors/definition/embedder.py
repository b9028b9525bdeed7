"""A scenario's `embedder`: a sentence model in ONNX, which fastembed runs."""

import hashlib
import threading
from collections.abc import Callable, Iterable
from functools import cache, partial
from importlib.util import find_spec
from pathlib import Path
from typing import Annotated, Any, Literal

from attrs import frozen

from ..values.errors import InvalidError
from ..values.fields import Content

Embed = Callable[[list[str]], Iterable[Any]]
_LOADING = threading.Lock()
_MOST_CHARS = 10_000
"""A model reads only a text's start, but its tokenizer would go through all of it."""


@frozen(kw_only=True)
class EmbedderEntry:
    """The model that says what memories mean. It needs the extra `meaning`."""

    model: Annotated[
        Content, "A name on the Hugging Face hub, or a folder relative to the scenario file."
    ]
    file: Annotated[Content, "The ONNX file within it."] = "onnx/model.onnx"
    pooling: Annotated[Literal["mean", "cls"], "How the model's card says to pool tokens."] = "mean"

    @staticmethod
    def expand(value: object) -> object:
        return {"model": value} if isinstance(value, str) else value


def model_in(entry: EmbedderEntry, folder: Path) -> tuple[str, Callable[[], Embed]]:
    """The name under which its vectors are kept, and what loads it.

    A folder's model is known by its weights, since a folder may be moved or filled with another.
    """
    if not find_spec("fastembed"):
        raise InvalidError(
            'embedder needs the extra `meaning`. Install it with pip install "evenfall[meaning]", '
            'or pip install ".[meaning]" in Evenfall\'s folder.'
        )
    is_local, source = folder.is_dir() or entry.model.startswith((".", "/")), entry.model
    if is_local and (folder / entry.file).is_file():
        with (folder / entry.file).open("rb") as weights:
            source = hashlib.file_digest(weights, "sha256").hexdigest()[:16]
    name = f"{source} ({entry.file}, {entry.pooling})"
    return name, partial(_load, name, entry, folder if is_local else None)


def _load(name: str, entry: EmbedderEntry, folder: Path | None) -> Embed:
    if folder and not (folder / entry.file).is_file():
        raise InvalidError(f"there is no file {entry.file} in {folder}.")
    with _LOADING:
        return _loaded(name, entry, folder)


@cache
def _loaded(name: str, entry: EmbedderEntry, folder: Path | None) -> Embed:
    """Worlds in one process share a model. It takes one thread, and leaves the game the rest."""
    from fastembed import TextEmbedding
    from fastembed.common.model_description import ModelSource, PoolingType

    known = {it["model"] for it in TextEmbedding.list_supported_models()}
    if entry.model in known and not folder:
        name = entry.model
    elif name not in known:
        TextEmbedding.add_custom_model(
            model=name,
            pooling=PoolingType[entry.pooling.upper()],
            normalization=True,
            sources=ModelSource(hf=entry.model),
            dim=0,  # It is only ever reported.
            model_file=entry.file,
        )
    model = TextEmbedding(name, threads=1, specific_model_path=folder and str(folder))
    return lambda texts: model.embed([it[:_MOST_CHARS] for it in texts])
