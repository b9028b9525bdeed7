"""Turns the table into real methods on each class that offers it."""

import inspect
from collections.abc import Callable
from typing import Any

from ..values.unsaveable import Unsaveable
from .base import Awaits, Offers, Operation, ReadOperation


def named(operation: Operation[..., Any], names: tuple[str, ...], args: Any, kwargs: Any) -> Any:
    """A call's arguments, all by name."""
    if len(args) > len(names):
        raise TypeError(f"{operation.name}() takes at most {len(names)} positional arguments")
    params = dict(zip(names, args, strict=False))
    if kwargs:
        if twice := params.keys() & kwargs.keys():
            raise TypeError(f"{operation.name}() got two values for {min(twice)!r}")
        params.update(kwargs)
    return params


def described(
    method: Callable[..., Any], owner: type, operation: Operation[..., Any], without: set[str]
) -> Callable[..., Any]:
    """Give a method the name, description and signature of its operation."""
    signature = inspect.signature(operation.request)
    parameters = [
        inspect.Parameter("self", inspect.Parameter.POSITIONAL_ONLY),
        *(p for p in signature.parameters.values() if p.name not in without),
    ]
    method.__name__, method.__doc__ = operation.name, operation.doc
    method.__qualname__ = f"{owner.__name__}.{operation.name}"
    method.__module__ = owner.__module__
    result = owner._returns(operation) if issubclass(owner, Front) else signature.empty
    method.__annotations__ = {p.name: p.annotation for p in parameters[1:]} | {"return": result}
    vars(method)["__signature__"] = inspect.Signature(parameters, return_annotation=result)
    return method


class Front(Offers, Unsaveable):
    """A subclass of `Reads` or `Writes` gets a method for each operation, which calls its own
    `_read(operation, request)` or `_write(operation, request)`."""

    def __init_subclass__(cls, *, table: bool = False) -> None:
        if table:
            return
        for name in dir(cls):
            operation = inspect.getattr_static(cls, name)
            if isinstance(operation, Operation):
                setattr(cls, name, described(_method(cls, operation), cls, operation, set()))

    @classmethod
    def _returns(cls, operation: Operation[..., Any]) -> Any:
        return operation.result


def _method(owner: type, operation: Operation[..., Any]) -> Callable[..., Any]:
    names, parse = operation.positional, operation.parse
    way = "_read" if isinstance(operation, ReadOperation) else "_write"

    async def awaited(self: Any, /, *args: Any, **kwargs: Any) -> Any:
        return await getattr(self, way)(operation, parse(named(operation, names, args, kwargs)))

    def called(self: Any, /, *args: Any, **kwargs: Any) -> Any:
        return getattr(self, way)(operation, parse(named(operation, names, args, kwargs)))

    return awaited if issubclass(owner, Awaits) else called
