"""Where a change stands in the one order of a moment's events and changes."""

from ..values.record import Tagged


class Stamp(Tagged, frozen=True, tag="@"):
    """What follows was done by a moment's `step`, with fading run up to and including `tick`.

    Each write is a step, and so are a tick's fading and its turns. Within one, the stage changes,
    then its events happen, and then minds change.
    """

    tick: int
    step: int = 0
