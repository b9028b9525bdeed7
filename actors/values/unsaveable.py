"""The base of what belongs to a running world, and so has no place in a game's own save."""

from typing import NoReturn, Self


class Unsaveable:
    __slots__ = ()

    def __reduce__(self) -> NoReturn:
        """A `TypeError`, as for a lock or a file, since that is what callers of pickle catch."""
        raise TypeError(
            "an Evenfall world, subscription or future cannot be pickled or deep-copied. Save a "
            "bookmark instead: keep the text that `world.bookmark()` gives, and `rewind` to it."
        )

    def __copy__(self) -> Self:
        """A shallow copy would go through `__reduce__` too."""
        return self
