"""`evenfall check`: finding a story's faults without playing it."""

from pathlib import Path

from attrs import asdict, evolve, frozen

from ...actors.definition.scenario import Scenario
from ...actors.operations.base import extended
from ...actors.values.errors import EvenfallError
from ..edit_preview import EditPreview, preview_edit
from ..loading.discover import scenarios_at
from ..loading.lint import warnings_of
from ..loading.load import load_scenario
from ..loading.settings import read_pairs
from ..shared.words import counted, listed
from ..terminal.output import print_json, remark, running_hooks
from ..terminal.sheet import Sheet
from .options import SetOption, expanded


@frozen
class _Checked:
    path: str
    ok: bool
    name: str | None
    errors: list[str]
    warnings: list[str]


@frozen
class _CheckedAgainst(_Checked):
    against: EditPreview


def check(
    scenario: str,
    /,
    *more: str,
    settings: SetOption = None,
    against: Path | None = None,
    json: bool = False,
) -> int:
    """Find the mistakes in scenarios, each with its line, without playing them.

    Their hooks files are loaded. The exit status is 2 if there is a mistake, and 0 for a warning.

    Parameters
    ----------
    scenario
        A file, a folder of them, or a bundled story.
    more
        Others.
    settings
        KEY=VALUE replaces a value of each scenario, as in forgetting.half_life=4. May be repeated.
    against
        A saved world. Lists what the scenario would add to it, what would be ignored, and what
        conflicts. Its patches are tried on a copy.
    json
        Print the errors and warnings as JSON.
    """
    pairs, checked = read_pairs(settings or ()), []
    named = expanded([scenario, *more])
    for path in [str(it) for given in named for it in scenarios_at(given, remark)]:
        try:
            with running_hooks():
                story = load_scenario(path, settings=pairs)
        except EvenfallError as error:
            errors = list(error.faults or [str(error)])
            checked.append(_Checked(path=path, ok=False, name=None, errors=errors, warnings=[]))
        else:
            checked.append(
                _Checked(
                    path=path, ok=True, name=story.name, errors=[], warnings=warnings_of(story)
                )
            )
            if against:
                checked[-1] = _against(checked[-1], story, against)
        if json:
            continue
        for line in (*checked[-1].errors, *checked[-1].warnings):
            remark(line)
        if checked[-1].name is not None:
            with Sheet() as sheet:
                sheet.say(f"{path} is valid: {_contents(story)}.")
                if isinstance(last := checked[-1], _CheckedAgainst):
                    _show(sheet, last.against, against)
    ok = all(each.ok for each in checked)
    if json:
        print_json({"ok": ok, "scenarios": checked})
    return 0 if ok else 2


def _against(checked: _Checked, story: Scenario, db: Path) -> _CheckedAgainst:
    with running_hooks():
        preview = preview_edit(story, db)
    return extended(evolve(checked, ok=not preview.conflicts), _CheckedAgainst, against=preview)


def _show(sheet: Sheet, preview: EditPreview, db: Path | None) -> None:
    parts = {heading: lines for heading, lines in asdict(preview).items() if lines}
    if not parts:
        sheet.say(f"It changes nothing in {db}.")
    for heading, lines in parts.items():
        sheet.heading(heading.capitalize())
        for line in lines:
            sheet.say(line, lead="  ", hang="    ")
    if preview.conflicts:
        sheet.gap()
        sheet.say(f"{db} would not open under it.")


def _contents(story: Scenario) -> str:
    assert story.declared
    counts = {
        "character": len(story.declared.cast()),
        "beat": len(story.script),
        "trigger": len(story.triggers),
        "expectation": len(story.expect),
    }
    return listed([counted(count, noun) for noun, count in counts.items() if count]) or "empty"
