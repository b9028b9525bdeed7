"""Keeping up with the arcs that conditions ask about, so that none reads the history again."""

from ..motives.arcs import ArcFinder
from ..reasoning.who import defined
from ..state.draft import Draft


class ArcWatch:
    """A cache. It is good for one moment, which a digest names, and is dropped for any other."""

    def __init__(self) -> None:
        self._digest = ""
        self._finders: dict[str, ArcFinder] = {}

    def has_happened(self, draft: Draft, name: str) -> bool:
        arc, base = defined(draft.stage, "arc", name), draft.base
        if self._digest != base.mark.digest:
            self._digest, self._finders = base.mark.digest, {}
        if name not in self._finders or self._finders[name].arc is not arc:
            (finder := ArcFinder(arc, one_will_do=True)).read(base)
            self._finders[name] = finder
        return self._finders[name].would_be_found(draft, draft.entry)

    def follow(self, draft: Draft, digest: str) -> None:
        """A draft has become the moment with that digest. An edit may have renamed things."""
        finders, self._finders = self._finders, {}
        if self._digest == draft.base.mark.digest and draft.purpose != "edit":
            for finder in finders.values():
                finder.follow(draft, draft.entry)
            self._digest, self._finders = digest, finders
