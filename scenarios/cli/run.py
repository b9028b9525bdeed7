"""`evenfall run`: play a scenario, and show the story."""

import os
from collections.abc import Sequence
from pathlib import Path

from ...actors.definition.scenario import Scenario
from ...actors.rules import history
from ...actors.state.log import Skipped
from ...actors.tick.notices import on_the_wire
from ...actors.values.errors import ConflictError, HookFailedError, InvalidError, clip, quoted
from ...runtime.saved_world import moment_of, read_world
from ..expectations import ExpectationOutcome
from ..loading.lint import warnings_of
from ..loading.settings import read_pairs
from ..open_world import prepared
from ..reports.scope import Scope, scope_of
from ..run import RunResult, play, until
from ..shared.safe_write import check_target
from ..shared.shell_quote import command_line
from ..shared.words import counted, listed
from ..terminal.casting_and_arcs import show_arcs, show_casting
from ..terminal.chart import chart
from ..terminal.lines import KINDS, Selection
from ..terminal.narration import narrate
from ..terminal.output import print_json, remark, running_hooks
from ..terminal.progress import progress
from ..terminal.sheet import Sheet
from ..terminal.story_lines import skip_sentence
from .dispatch import INTERRUPTED
from .options import SetOption, Who

_VERDICTS = {True: ("passed", "green"), False: ("FAILED", "bold red"), None: ("rate", "dim")}
_PATIENCE_S = 0.5


def run(
    scenario: str,
    /,
    *,
    ticks: int | None = None,
    seed: int | None = None,
    settings: SetOption = None,
    db: Path | None = None,
    resume: bool = False,
    overwrite: bool = False,
    report: Path | None = None,
    who: Who = None,
    only: Who = None,
    since: int = 0,
    json: bool = False,
) -> int:
    """Play a scenario once, and show the story.

    The exit status is 1 if an expectation fails. One with a rate is shown, and not judged.

    Parameters
    ----------
    scenario
        A file, or a bundled story: hollow-pines, harbour-watch, cafe, river-crossing, manor,
        othello or chalice.
    ticks
        The tick to stop at, in place of the scenario's.
    seed
        The seed, in place of the scenario's.
    settings
        KEY=VALUE replaces a value of the scenario, as in forgetting.half_life=4. May be repeated.
    db
        Save the world in this file.
    resume
        Go on from where the file stopped. Its seed stands.
    overwrite
        Replace the world in the file.
    report
        Write the story as an HTML page, too.
    who
        Tell and chart only what concerns these characters, by id or name.
    only
        Tell every line of these kinds and no others, as in lie,thought. There are no charts.
    since
        The first tick to tell.
    json
        Print the last status and the expectations' outcomes as JSON.
    """
    _check_db(db, resume, overwrite)
    kinds = _kinds(only or ())
    if json and (who or only or since):
        raise InvalidError("--who, --only and --since narrow the story, which --json leaves out.")
    with running_hooks():
        story = prepared(scenario, seed, settings=read_pairs(settings or ()))
    for warning in warnings_of(story) if ticks is None else ():
        remark(warning)
    story = until(story, ticks)
    if since < 0 or (since > story.ticks and not resume):
        raise InvalidError(f"--since is {since}, and must be between 0 and {story.ticks}.")
    if settings and resume and db and os.path.lexists(db):
        remark(f"{db} keeps its own first state: --set changes only the rules from here on.")
    if report:
        check_target(report, db)
    if db and resume and not os.path.lexists(db):
        remark(f"There is no {db} to resume, so the story starts from the beginning.")
    again = ["run", scenario, *(f"--set={pair}" for pair in settings or ())]
    again += ["--ticks", str(ticks)] if ticks is not None else []
    replay = None if resume and db and os.path.lexists(db) else list(again)
    again += ["--report", str(report)] if report else []
    again += [*(f"--who={it}" for it in who or ()), *(f"--only={it}" for it in kinds)]
    again += [f"--since={since}"] if since else []
    try:
        with running_hooks(), progress(story.timescale, story.ticks, _PATIENCE_S) as show:
            result = play(story, db, overwrite=overwrite, on_tick=show)
    except KeyboardInterrupt:
        remark("Interrupted. " + _way_back(db, again, "To go on:"))
        return INTERRUPTED
    except HookFailedError as error:
        advice = f"\n{_way_back(db, again, 'When the hook is mended:')}" if db else ""
        raise HookFailedError(f"{error}{advice}") from error
    with result:
        status = result.status()
        if seed not in (None, status.seed):
            remark(f"{db} was begun with the seed {status.seed}, which stands.")
        if status.tick > story.ticks:
            remark(f"{db} is at {story.timescale} {status.tick} already, so nothing was played.")
        # First, so that a reader that stops early, such as `head`, does not cost the report.
        if report:
            from ..reports.world_page import write_page

            command = command_line(*replay, "--seed", status.seed) if replay else ""
            write_page(result, report, settings=settings or (), replay=command)
        if json:
            _print_json(result, story)
        else:
            scope = scope_of(moment_of(result), who or (), since, None)
            _print_story(result, story, scope, kinds, db, report)
        return 0 if result.passed else 1


def _kinds(entries: Sequence[str]) -> list[str]:
    """`lies` will do for `lie`."""
    names = [it.strip().lower() for entry in entries for it in entry.split(",")]
    kinds = [it if it in KINDS else it.removesuffix("s") for it in names]
    for name, kind in zip(names, kinds, strict=True):
        if kind not in KINDS:
            raise InvalidError(
                f"--only: there is no kind of line {quoted(name)}. "
                f"The kinds are {listed(sorted(KINDS), len(KINDS))}."
            )
    return kinds


def _check_db(db: Path | None, resume: bool, overwrite: bool) -> None:
    if resume and overwrite:
        raise InvalidError("give --resume or --overwrite, not both.")
    if resume and not db:
        raise InvalidError("--resume needs --db FILE, the saved world to go on with.")
    if db and os.path.isfile(db) and not (resume or overwrite):  # noqa: PTH113
        raise ConflictError(
            f"{db} exists. Add --resume to go on from where it stopped, "
            "or --overwrite to start again."
        )


def _way_back(db: Path | None, again: Sequence[str], advice: str) -> str:
    if not (db and db.is_file()):
        return "Nothing was saved." + ("" if db else " With --db FILE, a run can be resumed.")
    with read_world(db) as saved:
        status = saved.status()
    command = command_line(*again, "--db", db, "--resume")
    return f"{db} is whole, up to {status.timescale} {status.tick}. {advice}\n  {command}"


def _print_json(result: RunResult, story: Scenario) -> None:
    for _, note in history.notes(moment_of(result), Skipped):
        if note.origin in ("beat", "patch"):
            remark(skip_sentence(note, story))
    skipped = list(map(on_the_wire, result.skipped))
    print_json({"status": result.status(), "expectations": result.expectations, "skipped": skipped})


def _print_story(
    result: RunResult,
    story: Scenario,
    scope: Scope,
    kinds: Sequence[str],
    db: Path | None,
    report: Path | None,
) -> None:
    world, status = moment_of(result), result.status()
    with Sheet() as sheet:
        sheet.heading(status.name)
        sheet.say(f"{counted(len(world.stage.cast()), 'character')}, seed {status.seed}", "dim")
        show_casting(sheet, world.stage)
        narrate(sheet, world, story, Selection([it.id for it in scope.who], kinds, scope.first))
        if not kinds:
            chart(sheet, world, scope.who)
        show_arcs(sheet, world)
        _expectations(sheet, result.expectations)
        sheet.gap()
        phase = f", in the phase {status.phase}" if status.phase != "start" else ""
        sheet.say(f"Ended at {status.timescale} {status.tick:,}{phase}.{_score(result)}", "bold")
        sheet.fields([("Saved in", str(db or "")), ("Report", str(report or ""))])


def _expectations(sheet: Sheet, outcomes: Sequence[ExpectationOutcome]) -> None:
    if outcomes:
        sheet.heading("Expectations")
    for outcome in outcomes:
        verdict, style = _VERDICTS[outcome.passed]
        once = f" ({'it happened' if outcome.held else 'not'} this time)" * (outcome.passed is None)
        if not outcome.applies:
            verdict, once = "----", " (its `if` is false this time)"
        sheet.say(outcome.name + once, lead=(f"  {verdict:<9}", style))
        if outcome.passed is False:
            details = {
                "line": outcome.place,
                "tick": "" if outcome.tick is None else str(outcome.tick),
                "wanted": outcome.wanted,
                "got": outcome.got,
                "why": outcome.why,
            }
            sheet.fields(((key, clip(it or "", 2000)) for key, it in details.items()), " " * 11)
    if any(outcome.passed is None and outcome.applies for outcome in outcomes):
        note = "One run cannot judge a rate. `evenfall test` plays many."
        sheet.say(note, "dim", lead="  ")


def _score(result: RunResult) -> str:
    judged = [outcome.passed for outcome in result.expectations if outcome.passed is not None]
    if failed := judged.count(False):
        return f" {failed} of {counted(len(judged), 'expectation')} failed."
    return f" {counted(len(judged), 'expectation')} passed." if judged else ""
