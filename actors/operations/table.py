"""The one table of operations. Every front is made from it."""

from collections.abc import Mapping
from typing import Any

from ..rules.conditions import Condition
from ..values.convert import as_mapping, chosen, converter, picked, structure_under, unknown_key
from ..values.errors import Problem, ProblemsError
from ..values.fields import Count
from ..values.scalars import brief, is_null

# In a class body, a module that is named for its operation would be hidden by that line.
from . import (
    clock,
    context as _context,
    context_admit as _context_admit,
    declare,
    emit as _emit,
    erase as _erase,
    events as _events,
    facts as _facts,
    feel as _feel,
    holdings_read,
    holdings_write,
    memories,
    move as _move,
    prompt as _prompt,
    recall as _recall,
    relationships as _relationships,
    saves as _saves,
    sessions,
    status as _status,
    tell as _tell,
    update as _update,
    why as _why,
)
from .base import ClockOperation, Done, Operation, ReadOperation, WriteOperation
from .choosing import (
    act as _act,
    arcs as _arcs,
    goals as _goals,
    options as _options,
    question as _question,
    things,
    why_action as _why_action,
)
from .methods import Front
from .steps import BatchItem, BatchRequest, BatchResult, Beat, Step
from .talking import check_utterance as _check_utterance, claim_schema as _claim_schema, say as _say


class Reads(Front, table=True):
    status = ReadOperation(_status.StatusRequest, _status.status)
    snapshot = ReadOperation(_status.SnapshotRequest, _status.snapshot)
    holds = ReadOperation(holdings_read.HoldsRequest, holdings_read.holds)
    holdings = ReadOperation(holdings_read.HoldingsRequest, holdings_read.holdings)
    believes = ReadOperation(holdings_read.BelievesRequest, holdings_read.believes)
    who_holds = ReadOperation(holdings_read.WhoHoldsRequest, holdings_read.who_holds)
    facts = ReadOperation(_facts.FactsRequest, _facts.facts)
    check_utterance = ReadOperation(
        _check_utterance.CheckUtteranceRequest, _check_utterance.check_utterance
    )
    context_admit = ReadOperation(_context_admit.ContextAdmitRequest, _context_admit.context_admit)
    contradictions = ReadOperation(
        holdings_read.ContradictionsRequest, holdings_read.contradictions
    )
    compare = ReadOperation(holdings_read.CompareRequest, holdings_read.compare)
    why = ReadOperation(_why.WhyRequest, _why.why)
    breaches = ReadOperation(_facts.BreachesRequest, _facts.breaches)
    events = ReadOperation(_events.EventsRequest, _events.events)
    embedding = ReadOperation(_recall.EmbeddingRequest, _recall.embedding)
    memory_list = ReadOperation(memories.MemoryListRequest, memories.memory_list)
    memory_audit = ReadOperation(memories.MemoryAuditRequest, memories.memory_audit)
    recall = ReadOperation(_recall.RecallRequest, _recall.recall)
    hydrate = ReadOperation(_recall.HydrateRequest, _recall.hydrate)
    character = ReadOperation(_status.CharacterRequest, _status.character)
    relationships = ReadOperation(_relationships.RelationshipsRequest, _relationships.relationships)
    context = ReadOperation(_context.ContextRequest, _context.context)
    prompt = ReadOperation(_prompt.PromptRequest, _prompt.prompt)
    claim_schema = ReadOperation(_claim_schema.ClaimSchemaRequest, _claim_schema.claim_schema)
    goals = ReadOperation(_goals.GoalsRequest, _goals.goals)
    options = ReadOperation(_options.OptionsRequest, _options.options)
    why_action = ReadOperation(_why_action.WhyActionRequest, _why_action.why_action)
    arcs = ReadOperation(_arcs.ArcsRequest, _arcs.arcs)
    saves = ReadOperation(_saves.SavesRequest, _saves.saves)


class StoryWrites(Front, table=True):
    """The writes that can be part of another: of a batch, a tick or a trigger's firing."""

    ensure = WriteOperation(declare.EnsureRequest, declare.ensure)
    update = WriteOperation(_update.UpdateRequest, _update.update)
    retire = WriteOperation(_update.RetireRequest, _update.retire)
    set_phase = WriteOperation(clock.SetPhaseRequest, clock.set_phase, "on_phase")
    set_environment = WriteOperation(_status.SetEnvironmentRequest, _status.set_environment)
    commit = WriteOperation(holdings_write.CommitRequest, holdings_write.commit)
    witness = WriteOperation(holdings_write.WitnessRequest, holdings_write.witness)
    tell = WriteOperation(_tell.TellRequest, _tell.tell, "believe")
    adjust = WriteOperation(holdings_write.AdjustRequest, holdings_write.adjust)
    forget = WriteOperation(holdings_write.ForgetRequest, holdings_write.forget)
    reveal = WriteOperation(_facts.RevealRequest, _facts.reveal)
    hide = WriteOperation(_facts.HideRequest, _facts.hide)
    retract = WriteOperation(_facts.RetractRequest, _facts.retract)
    session_start = WriteOperation(sessions.SessionStartRequest, sessions.session_start)
    session_end = WriteOperation(sessions.SessionEndRequest, sessions.session_end)
    capture = WriteOperation(sessions.CaptureRequest, sessions.capture)
    memory_commit = WriteOperation(memories.MemoryCommitRequest, memories.memory_commit)
    memory_evolve = WriteOperation(memories.MemoryEvolveRequest, memories.memory_evolve)
    memory_forget = WriteOperation(memories.MemoryForgetRequest, memories.memory_forget)
    consolidate = WriteOperation(memories.ConsolidateRequest, memories.consolidate)
    move = WriteOperation(_move.MoveRequest, _move.move)
    emit = WriteOperation(_emit.EmitRequest, _emit.emit, "appraise")
    relate = WriteOperation(_relationships.RelateRequest, _relationships.relate)
    feel = WriteOperation(_feel.FeelRequest, _feel.feel, "appraise")
    say = WriteOperation(_say.SayRequest, _say.say, "believe")
    question = WriteOperation(_question.QuestionRequest, _question.question, "believe")
    carry = WriteOperation(things.CarryRequest, things.carry)
    examine = WriteOperation(things.ExamineRequest, things.examine)
    act = ClockOperation(_act.ActRequest, _act.ActResult)


class Writes(StoryWrites, table=True):
    bookmark = ClockOperation(clock.BookmarkRequest, clock.BookmarkResult)
    advance = ClockOperation(clock.AdvanceRequest, clock.AdvanceResult)
    rewind = ClockOperation(clock.RewindRequest, _status.Status)
    save = ClockOperation(_saves.SaveRequest, clock.BookmarkResult)
    load = ClockOperation(_saves.LoadRequest, _status.Status)
    delete_save = ClockOperation(_saves.DeleteSaveRequest, Done)
    new_game = ClockOperation(_saves.NewGameRequest, _status.Status)
    compact = ClockOperation(_saves.CompactRequest, _saves.CompactResult)
    erase = ClockOperation(_erase.EraseRequest, _erase.EraseResult)
    batch = ClockOperation(BatchRequest, BatchResult)


def _lines(table: type) -> dict[str, Any]:
    return {name: line for name, line in vars(table).items() if isinstance(line, Operation)}


READS: Mapping[str, ReadOperation[..., Any]] = _lines(Reads)
STORY_WRITES: Mapping[str, WriteOperation[..., Any]] = _lines(StoryWrites)
BEAT_WRITES: Mapping[str, WriteOperation[..., Any]] = {**STORY_WRITES, "batch": Writes.batch}
WRITES: Mapping[str, WriteOperation[..., Any]] = {**STORY_WRITES, **_lines(Writes)}
OPERATIONS: Mapping[str, Operation[..., Any]] = {**READS, **WRITES}


def operation_in(
    entry: Mapping[Any, Any], choices: Mapping[str, Any], what: str
) -> tuple[Any, Any]:
    """The one operation that a beat or an expectation names with a key, and its request."""
    found, problems = [], list[Problem]()
    for key in entry:
        try:
            found.append((key, chosen(key, choices, what)))
        except ProblemsError as unknown:
            problems += unknown.problems
    if len(found) != 1 and not problems:
        given = " and ".join(key for key, _ in found) or "none"
        problems.append(Problem((), f"give one {what} here, not {given}."))
    if problems:
        raise ProblemsError(problems)
    ((key, operation),) = found
    return operation, structure_under(key, entry[key], operation.request)


def _read_step(value: Any, kind: type[Step]) -> Step:
    required, rest = picked(as_mapping(value), "required")
    problems, details = list[Problem](), {}
    try:
        if kind is Beat:
            at, rest = picked(rest, "at")
            if is_null(at):
                raise ProblemsError([Problem(("at",), "is required: a tick.", of_key=True)])
            details["at"] = structure_under("at", at, Count)
            late, rest = picked(rest, "after_turns")
            details["after_turns"] = bool(structure_under("after_turns", late, bool | None))
            condition, rest = picked(rest, "if")
            details["if_"] = structure_under("if", condition, Condition | None)
        details["required"] = bool(structure_under("required", required, bool | None))
    except ProblemsError as found:
        problems += found.problems
    try:
        operation, request = operation_in(rest, BEAT_WRITES, "write for a story")
    except ProblemsError as found:
        problems += found.problems
    if problems:
        raise ProblemsError(problems)
    return kind(operation, request, **details)


def _read_item(value: Any, _: Any) -> BatchItem:
    try:
        name, rest = picked(as_mapping(value), "op")
        params, rest = picked(rest, "params")
        if rest:
            raise ProblemsError([unknown_key(key, ["op", "params"]) for key in rest])
        if name is None:
            raise ProblemsError([Problem(("op",), "is required.", of_key=True)])
        operation = chosen(name, STORY_WRITES, "write for a batch")
        return BatchItem(Step(operation, converter.structure(params, operation.request)))
    except ProblemsError as found:
        return BatchItem(None, found.error(), brief(value))


converter.register_structure_hook_func(lambda kind: kind in (Step, Beat), _read_step)
converter.register_structure_hook_func(lambda kind: kind is BatchItem, _read_item)
