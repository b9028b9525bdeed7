"""A scenario's `patches`: writes that mend a history which began before they existed."""

import zlib
from collections.abc import Iterator

import msgspec

from ..definition.scenario import Patch, Scenario
from ..state.clock_state import ClockState, PatchPlayed
from ..state.draft import Draft
from ..state.log import Skipped
from ..values.convert import as_input
from ..values.errors import EvenfallError, HookFailedError


def _checksum(patch: Patch) -> int:
    return zlib.crc32(msgspec.json.encode(as_input(patch), order="sorted"))


def patches_due(scenario: Scenario, clock: ClockState) -> Iterator[Patch]:
    """One that the world refused is due again once its author has changed it."""
    for patch in scenario.patches:
        played = clock.kept.of(PatchPlayed).get(patch.id)
        if played is None or played.refused not in (None, _checksum(patch)):
            yield patch


def drop_patch(draft: Draft, patch: Patch, operation: str, error: EvenfallError) -> None:
    """A hook may do better another day, so that patch stays due."""
    draft.entry.noted.append(
        Skipped(
            origin="patch", name=patch.id, operation=operation, kind=error.kind, reason=str(error)
        )
    )
    if not isinstance(error, HookFailedError):
        draft.for_clock.append(PatchPlayed(patch.id, _checksum(patch)))
