"""Running writes' rules against a draft, one after another."""

from collections.abc import Callable, Sequence
from typing import Any

from ..operations.base import Call, ClockOperation, Done, Later
from ..state.draft import Draft, UnsettledError
from ..state.hooks import hook_of
from ..state.log import CLOCK
from ..values.errors import EvenfallError
from .reconsider import reconsider
from .retries import remember, repeated

Outcome = Later[Any] | EvenfallError
OnError = Callable[[int, EvenfallError], None]
"""Told which write failed. It raises, or the write is dropped and the rest go on."""
_RUN = 128


def goes_alone(draft: Draft, call: Call, together: bool) -> bool:
    """A hook or a rule may undo its write by failing. Not if all stand or fall `together`."""
    operation = call.operation
    if isinstance(operation, ClockOperation):
        return True
    if not together and (definitions := draft.stage.definitions) and definitions.rules:
        return True
    is_consulted = hook_of(draft.hooks, operation.consults) is not None
    return is_consulted and not (
        together and operation.consults != "on_phase" and not draft.for_clock
    )


def play_one(draft: Draft, call: Call) -> Later[Any]:
    draft.acting, draft.deed = call.actor, call.deed
    draft.step += 1
    if not draft.is_joined:
        draft.spent = 0
    request, rule = call.request, call.operation.rule
    if request.based_on is None and not request.attempt_keys(draft):
        answer: Later[Any] = rule(draft, request)
    elif first := repeated(draft, call):
        answer = first
    else:
        remember(draft, call, answer := rule(draft, request))
    if draft.stage_before:
        reconsider(draft)
    return answer


def play(
    draft: Draft,
    calls: Sequence[Call],
    outcomes: list[Outcome],
    on_error: OnError,
    keep: bool,
    together: bool,
) -> bool:
    """Add a run of outcomes. True if the outbox must be delivered before the next write.

    Results that nobody will read are not kept, since thousands of them would wake the collector.
    """
    for index in range(len(outcomes), min(len(calls), len(outcomes) + _RUN)):
        call = calls[index]
        if goes_alone(draft, call, together):
            return True
        posted, spent, mark = len(draft.outbox), draft.spent, draft.begin()
        try:
            answer = play_one(draft, call)
            outcomes.append(answer if keep else Done)
        except UnsettledError:
            draft.undo(mark)
            draft.spent = spent
            return True
        except EvenfallError as error:
            draft.undo(mark)
            on_error(index, error)
            outcomes.append(error)
        if (posts := draft.outbox[posted:]) or draft.stage_before:
            draft.address(posts)
        if draft.for_clock:
            draft.waiting.add(CLOCK)
    return False


def play_at_once(draft: Draft, calls: Sequence[Call], on_error: OnError) -> bool:
    """Whether all of some writes could be made with no delivery between them."""
    play(draft, calls, outcomes := list[Outcome](), on_error, keep=False, together=True)
    return len(outcomes) == len(calls)
