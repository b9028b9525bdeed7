"""The command, or the call, that plays one seed of a batch again."""

from collections.abc import Mapping
from typing import Any

from ..shared.shell_quote import command_line
from .sweeps import as_typed


def replay_command(source: str, seed: int, settings: Mapping[str, Any]) -> str:
    words = [f"./{source}" if source.startswith("-") else source]
    words += [f"--seed={seed}"] if seed < 0 else ["--seed", str(seed)]
    for key, value in settings.items():
        words += ["--set", f"{key}={as_typed(value)}"]
    return command_line("run", *words)


def replay_call(source: str, seed: int, settings: Mapping[str, Any], has_hooks: bool) -> str:
    """For a batch whose scenario or hooks exist only in Python."""
    arguments = [repr(source) if source else "scenario", f"seed={seed}"]
    arguments += ["hooks=hooks"] * has_hooks + [f"settings={dict(settings)!r}"] * bool(settings)
    return f"evenfall.run({', '.join(arguments)})"


def replay_of(source: str, seed: int, settings: Mapping[str, Any], has_hooks: bool) -> str:
    if has_hooks or not source:
        return replay_call(source, seed, settings, has_hooks)
    return replay_command(source, seed, settings)
