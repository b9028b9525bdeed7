"""How many bytes a change counts for, against the limit on a write."""

from collections.abc import Iterable

from ..values import limits
from ..values.errors import TooLargeError
from ..values.prose import Prose, text_of
from ..values.sizes import RECORD, VALUE, size_of, size_of_all
from .grounds import GroundsRecord, PremiseRecord
from .holding_records import TellingDismissed
from .mind_records import MindChange, RelationshipRecord
from .stage import Stage
from .stage_records import Entity, EnvironmentRecord, FactRecord, StageChange


def weight_of_prose(words: Prose | None) -> int:
    return size_of(text_of(words))


def weight_on_stage(stage: Stage, change: StageChange) -> int:
    """A record is saved whole, however little of it has changed."""
    match change:
        case FactRecord():
            return RECORD + change.claim.size + size_of_all(change.circle)
        case Entity():
            taken = stage.public.all() if change.retired else ()  # It leaves with its own copy.
            return (
                RECORD
                + size_of(change.name)
                + weight_of_prose(change.profile)
                + size_of_all((*change.access, *change.members))
                + sum(VALUE + fact.claim.size for fact in taken)
            )
        case EnvironmentRecord():
            fields = (getattr(change, name) for name in change.__struct_fields__)
            return RECORD + sum(size_of(it) for it in fields if isinstance(it, str))
    return 0


def weight_repeated(change: MindChange) -> int:
    """The text that a change copies from a mind, which the write's rule did not see."""
    match change:
        case TellingDismissed() if change.against:
            return change.against.size
        case RelationshipRecord():
            return size_of(change.type) + size_of(change.attachment_style)
    return 0


def weight_of_premises(premises: Iterable[PremiseRecord]) -> int:
    return sum(VALUE + it.claim.size for it in premises)


class Concluded:
    """The bytes that rules have made, in all the minds that take one round of steps.

    They are counted as they are drawn, since a whole cast's would not fit in memory.
    """

    def __init__(self) -> None:
        self.size = 0

    def count(self, changes: Iterable[MindChange]) -> None:
        for change in changes:
            if isinstance(change, GroundsRecord):
                for ground in change.grounds:
                    if ground.is_of_a_rule and ground.source.rule:
                        self.size += RECORD + change.claim.size
                        self.size += weight_of_premises(ground.premises)
        if self.size > limits.WRITE_BYTES:
            raise TooLargeError(
                "what characters conclude from this comes to more than the limit of "
                f"{limits.WRITE_BYTES:,} bytes for one write. Narrow the rules' clauses, or `who`."
            )
