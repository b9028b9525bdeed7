"""The facts and rumors, found by id or by claim."""

from __future__ import annotations

from collections.abc import Iterable

from msgspec import Struct
from rpds import HashTrieMap

from .claims import Claim
from .shelf import EMPTY_SHELF, Shelf
from .stage_records import FactRecord


class PublicFacts(Struct, frozen=True, gc=False):
    """The public facts that stand, each under its claim's keys."""

    by_key: HashTrieMap[str, FactRecord] = HashTrieMap()

    def __bool__(self) -> bool:
        return bool(self.by_key)

    def stating(self, text: str) -> FactRecord | None:
        return self.by_key.get(text)

    def near(self, claim: Claim) -> list[FactRecord]:
        return _in_order(filter(None, map(self.by_key.get, claim.near)))

    def all(self) -> list[FactRecord]:
        return _in_order(self.by_key.values())

    def after(self, before: FactRecord | None, fact: FactRecord | None) -> PublicFacts:
        by_key = self.by_key
        for key in before.claim.keys if before and before.is_public else ():
            by_key = by_key.discard(key) if by_key.get(key) == before else by_key
        if fact and fact.is_public:
            by_key = by_key.update(dict.fromkeys(fact.claim.keys, fact))
        return PublicFacts(by_key)


def _in_order(facts: Iterable[FactRecord]) -> list[FactRecord]:
    return sorted({it.id: it for it in facts}.values(), key=lambda it: it.order)


_HAS_SECRETS = "secrets"


class Facts(Struct, frozen=True, gc=False):
    """The shelf has each fact under `id <id>`, and under `of <key>` the ids with that claim key.

    Under a claim's text are all that state it, ended or not. Under a head is the one that is true.
    """

    shelf: Shelf = EMPTY_SHELF

    def __contains__(self, name: str | None) -> bool:
        return f"id {name}" in self.shelf

    def __getitem__(self, name: str) -> FactRecord:
        fact: FactRecord = self.shelf.get(f"id {name}")
        assert fact
        return fact

    def get(self, name: str) -> FactRecord | None:
        return self.shelf.get(f"id {name}")  # type: ignore[no-any-return]

    def values(self) -> list[FactRecord]:
        """Every one, oldest first."""
        return _in_order(fact for key, fact in self.shelf.items() if key.startswith("id "))

    @property
    def has_secrets(self) -> bool:
        """False if no fact has been secret."""
        return self.shelf is not EMPTY_SHELF and _HAS_SECRETS in self.shelf

    def ever_stating(self, claim: Claim) -> list[FactRecord]:
        return self._under([claim.text])

    def near(self, claim: Claim) -> list[FactRecord]:
        """Oldest first, those that state it, and among others the true ones that bear on it."""
        return self._under(claim.near)

    def _under(self, keys: Iterable[str]) -> list[FactRecord]:
        found = [self[name] for key in keys for name in self.shelf.get(f"of {key}") or ()]
        return _in_order(found) if len(found) > 1 else found

    def after(self, name: str, before: FactRecord | None, fact: FactRecord | None) -> Facts:
        shelf = self.shelf.with_entry(f"id {name}", fact)
        was, now = _keys(before), _keys(fact)
        for key in was ^ now:
            names = {*(shelf.get(key) or ()), name} - ({name} if key in was else set())
            shelf = shelf.with_entry(key, dict.fromkeys(sorted(names), True) or None)
        if fact and fact.visibility == "secret" and not self.has_secrets:
            shelf = shelf.with_entry(_HAS_SECRETS, True)
        return Facts(shelf)


def _keys(fact: FactRecord | None) -> set[str]:
    keys = () if fact is None else fact.claim.keys if fact.is_true else [fact.claim.text]
    return {f"of {key}" for key in keys}
