"""Stories in which characters know different things, forget, gossip and are wrong.

These are the public names. Each is imported on first use, so that a program, or the pytest plugin
in a project without stories, pays only for what it uses.
"""

import importlib as _importlib
import sys as _sys
import typing as _typing

if _typing.TYPE_CHECKING:
    from .actors.definition.scenario import Scenario as Scenario
    from .actors.operations.base import Done as Done, Page as Page
    from .actors.operations.choosing.act import ActResult as ActResult
    from .actors.operations.choosing.arcs import FoundArc as FoundArc
    from .actors.operations.choosing.goals import ActiveGoal as ActiveGoal
    from .actors.operations.choosing.options import (
        Blocked as Blocked,
        Option as Option,
        OptionsResult as OptionsResult,
        Reason as Reason,
    )
    from .actors.operations.choosing.question import (
        QuestionAnswer as QuestionAnswer,
        QuestionResult as QuestionResult,
    )
    from .actors.operations.choosing.why_action import WhyActionResult as WhyActionResult
    from .actors.operations.clock import (
        AdvanceResult as AdvanceResult,
        BookmarkResult as BookmarkResult,
    )
    from .actors.operations.context import (
        Context as Context,
        ContextBelief as ContextBelief,
        KnownFact as KnownFact,
        SeenEvent as SeenEvent,
        SeenThing as SeenThing,
    )
    from .actors.operations.context_admit import (
        Candidate as Candidate,
        ContextAdmitResult as ContextAdmitResult,
        Rejection as Rejection,
    )
    from .actors.operations.declare import EnsureResult as EnsureResult
    from .actors.operations.erase import EraseResult as EraseResult
    from .actors.operations.events import Event as Event
    from .actors.operations.facts import Breach as Breach, Fact as Fact
    from .actors.operations.hearing import Telling as Telling
    from .actors.operations.holdings_read import (
        Acquired as Acquired,
        Believed as Believed,
        CompareResult as CompareResult,
        Contradiction as Contradiction,
        Disagreement as Disagreement,
        Holding as Holding,
        HoldingsResult as HoldingsResult,
        HoldsResult as HoldsResult,
        WhoHoldsResult as WhoHoldsResult,
    )
    from .actors.operations.holdings_write import (
        CommitResult as CommitResult,
        WitnessResult as WitnessResult,
    )
    from .actors.operations.memories import Memory as Memory
    from .actors.operations.move import MoveResult as MoveResult
    from .actors.operations.prompt import ChatMessage as ChatMessage, Prompt as Prompt
    from .actors.operations.recall import (
        EmbeddingResult as EmbeddingResult,
        HydrateResult as HydrateResult,
        RecalledMemory as RecalledMemory,
    )
    from .actors.operations.relationships import Relationship as Relationship
    from .actors.operations.saves import CompactResult as CompactResult, Save as Save
    from .actors.operations.sessions import Session as Session
    from .actors.operations.status import (
        Character as Character,
        Environment as Environment,
        Snapshot as Snapshot,
        SnapshotCharacter as SnapshotCharacter,
        Space as Space,
        Status as Status,
    )
    from .actors.operations.steps import (
        BatchOutcome as BatchOutcome,
        BatchResult as BatchResult,
        ErrorInfo as ErrorInfo,
    )
    from .actors.operations.talking.check_utterance import (
        CheckedClaim as CheckedClaim,
        CheckUtteranceResult as CheckUtteranceResult,
    )
    from .actors.operations.talking.say import SayResult as SayResult
    from .actors.operations.tell import (
        Hearer as Hearer,
        TellResult as TellResult,
        TellWarning as TellWarning,
    )
    from .actors.operations.why import (
        Ground as Ground,
        HistoryEntry as HistoryEntry,
        WhyResult as WhyResult,
    )
    from .actors.rules.chains import ChainLink as ChainLink, Premise as Premise
    from .actors.rules.emotion import Appraisal as Appraisal, Emotion as Emotion
    from .actors.state.hooks import (
        FORGET as FORGET,
        Change as Change,
        Hooks as Hooks,
        PhaseChange as PhaseChange,
    )
    from .actors.tick.hook_me import Me as Me, Now as Now
    from .actors.tick.hook_world import PhaseWorld as PhaseWorld, WorldView as WorldView
    from .actors.tick.notices import AnyNotice as _AnyNotice
    from .actors.values.errors import (
        ConflictError as ConflictError,
        EvenfallError as EvenfallError,
        HookFailedError as HookFailedError,
        InvalidError as InvalidError,
        NotFoundError as NotFoundError,
        RefusedError as RefusedError,
        StaleError as StaleError,
        StorageError as StorageError,
        TooLargeError as TooLargeError,
    )
    from .runtime.background.background_world import BackgroundWorld as BackgroundWorld
    from .runtime.saved_world import SavedWorld as SavedWorld, read_world as read_world
    from .runtime.world import Subscription as Subscription, World as World
    from .scenarios.batch.results import (
        BatchResults as BatchResults,
        Contrast as Contrast,
        Coverage as Coverage,
        Example as Example,
        ExpectationResult as ExpectationResult,
        FailedTurns as FailedTurns,
        Reach as Reach,
        ScenarioResult as ScenarioResult,
        SeedError as SeedError,
        SeedResult as SeedResult,
        SkippedBeat as SkippedBeat,
        Unfired as Unfired,
        UnlearnedFact as UnlearnedFact,
    )
    from .scenarios.batch.run_batch import run_batch as run_batch
    from .scenarios.expectations import ExpectationOutcome as ExpectationOutcome
    from .scenarios.loading.load import load_scenario as load_scenario
    from .scenarios.open_world import open_world as open_world
    from .scenarios.reports.world_page import write_report as write_report
    from .scenarios.run import RunResult as RunResult, run as run
    from .scenarios.start import start as start

    Notice: _typing.TypeAlias = _AnyNotice
else:
    _NAMES = {
        "actors.definition.scenario": ("Scenario"),
        "actors.operations.base": ("Done Page"),
        "actors.operations.choosing.act": "ActResult",
        "actors.operations.choosing.arcs": "FoundArc",
        "actors.operations.choosing.goals": "ActiveGoal",
        "actors.operations.choosing.options": "Blocked Option OptionsResult Reason",
        "actors.operations.choosing.question": "QuestionAnswer QuestionResult",
        "actors.operations.choosing.why_action": "WhyActionResult",
        "actors.operations.clock": ("AdvanceResult BookmarkResult"),
        "actors.operations.context": ("Context ContextBelief KnownFact SeenEvent SeenThing"),
        "actors.operations.context_admit": ("Candidate ContextAdmitResult Rejection"),
        "actors.operations.declare": ("EnsureResult"),
        "actors.operations.erase": "EraseResult",
        "actors.operations.events": "Event",
        "actors.operations.facts": ("Breach Fact"),
        "actors.operations.hearing": "Telling",
        "actors.operations.holdings_read": (
            "Acquired Believed CompareResult Contradiction "
            "Disagreement Holding HoldingsResult HoldsResult WhoHoldsResult"
        ),
        "actors.operations.holdings_write": ("CommitResult WitnessResult"),
        "actors.operations.memories": ("Memory"),
        "actors.operations.move": ("MoveResult"),
        "actors.operations.prompt": "ChatMessage Prompt",
        "actors.operations.talking.check_utterance": "CheckUtteranceResult CheckedClaim",
        "actors.operations.talking.say": "SayResult",
        "actors.operations.recall": ("EmbeddingResult HydrateResult RecalledMemory"),
        "actors.operations.relationships": ("Relationship"),
        "actors.operations.sessions": "Session",
        "actors.operations.saves": ("CompactResult Save"),
        "actors.operations.status": (
            "Character Environment Snapshot SnapshotCharacter Space Status"
        ),
        "actors.operations.steps": ("BatchOutcome BatchResult ErrorInfo"),
        "actors.operations.tell": ("Hearer TellResult TellWarning"),
        "actors.operations.why": ("Ground HistoryEntry WhyResult"),
        "actors.rules.chains": ("ChainLink Premise"),
        "actors.rules.emotion": ("Appraisal Emotion"),
        "actors.state.hooks": ("Change FORGET Hooks PhaseChange"),
        "actors.tick.hook_me": ("Me Now"),
        "actors.tick.hook_world": ("PhaseWorld WorldView"),
        "actors.tick.notices": ("Notice"),
        "actors.values.errors": (
            "ConflictError EvenfallError HookFailedError InvalidError NotFoundError RefusedError "
            "StaleError StorageError TooLargeError"
        ),
        "runtime.background.background_world": ("BackgroundWorld"),
        "runtime.saved_world": ("SavedWorld read_world"),
        "runtime.world": ("Subscription World"),
        "scenarios.batch.results": (
            "BatchResults Contrast Coverage Example ExpectationResult FailedTurns Reach "
            "ScenarioResult SeedError SeedResult SkippedBeat Unfired UnlearnedFact"
        ),
        "scenarios.batch.run_batch": ("run_batch"),
        "scenarios.expectations": ("ExpectationOutcome"),
        "scenarios.loading.load": ("load_scenario"),
        "scenarios.open_world": ("open_world"),
        "scenarios.reports.world_page": ("write_report"),
        "scenarios.run": ("RunResult run"),
        "scenarios.start": ("start"),
    }
    _HOMES = {name: home for home, names in _NAMES.items() for name in names.split()}
    __all__ = sorted(_HOMES)

    def __getattr__(name: str) -> object:
        if name not in _HOMES:
            raise AttributeError(f"module 'evenfall' has no attribute {name!r}")
        globals()[name] = getattr(_importlib.import_module(f".{_HOMES[name]}", __name__), name)
        _adopt_classes()
        return globals()[name]

    def _adopt_classes() -> None:
        """Make this the module of every public class loaded so far, asked for or not.

        A pickle names that module, and so outlives a move of the class.
        """
        for name, home in _HOMES.items():
            value = getattr(_sys.modules.get(f"{__name__}.{home}"), name, None)
            if isinstance(value, type):
                value.__module__ = __name__

    def __dir__() -> list[str]:
        return __all__
