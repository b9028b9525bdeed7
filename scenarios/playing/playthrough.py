"""One sitting: the commands that a player may type, and the writes that they have made."""

import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import attrs
import yaml

from ...actors.motives.things import in_view, is_at_hand, placing
from ...actors.operations.context import Context
from ...actors.operations.table import Reads
from ...actors.rules.sight import is_apparent
from ...actors.state.stage import Stage
from ...actors.state.stage_records import SPACES, THINGS
from ...actors.values.convert import convert_field
from ...actors.values.errors import ConflictError, InvalidError, RefusedError, did_you_mean, quoted
from ...actors.values.fields import Plain, Several, as_name
from ...runtime.background.background_world import BackgroundWorld, present_of
from ..shared.safe_write import replacing
from ..shared.shell_quote import command_line
from ..terminal.answers import show_answer
from ..terminal.sheet import Sheet
from .view import knowledge, news, scene

_EVENTS = 1000
HELP = {
    "look": "Where you are, and what you could do.",
    "know": "All that you hold.",
    "go SPACE": "Go there.",
    "ask WHO about WHAT": "Ask about someone or something, or a pattern such as: key in $where",
    "tell WHO CLAIM": "Tell a claim, such as: key in cellar. If you do not hold it, it is a lie.",
    "examine THING": "Look closely at a thing. With no THING, search the place.",
    "NUMBER": "Take that option.",
    "wait TICKS": "Let a tick pass, or several. Nothing else moves the clock.",
    "undo": "Take back your last command.",
    "save FILE": "Write the playthrough as a scenario with a script.",
    "author": "Turn the author's switch on or off.",
    "why CLAIM": "With that switch on: why you hold it, or do not. Put `WHO:` first for another.",
    "help": "This list.",
    "quit": "Stop.",
}


class Made(NamedTuple):
    """One command: the bookmark before it, and its writes as beats."""

    bookmark: str
    beats: list[dict[str, Any]]


class Playthrough:
    """Each method that `HELP` names takes the rest of the line, and adds to the sheet."""

    def __init__(
        self, world: BackgroundWorld, me: str, source: str, pairs: Sequence[str], *, is_author: bool
    ) -> None:
        """`source` and `pairs` are the scenario and its settings, as they were typed."""
        self._world, self._me, self._source, self._pairs = world, me, source, pairs
        self._is_author, self._made = is_author, list[Made]()
        self._saved: set[Path] = set()

    def _view(self) -> Context:
        return self._world.context(self._me, _EVENTS)

    def obey(self, sheet: Sheet, line: str) -> None:
        word, _, rest = " ".join(line.split()).partition(" ")
        commands: dict[str, Callable[[Sheet, str], None]] = {
            it.split()[0]: getattr(self, it.split()[0], self._take) for it in HELP
        }
        if word.isdecimal():
            self._take(sheet, word)
        elif word.casefold() in commands:
            commands[word.casefold()](sheet, rest)
        else:
            raise InvalidError(
                "there is no command "
                f"{quoted(word)}.{did_you_mean(word, commands, 'Type help for a list.')}"
            )

    def completions(self) -> list[str]:
        """Commands, predicates, and the ids that the character knows of."""
        schema = self._world.claim_schema(self._me)["properties"]
        commands = (it.split()[0] for it in HELP if it != "NUMBER")
        return sorted(
            {
                *commands,
                "about",
                "not",
                *schema["subject"]["enum"],
                *schema["predicate"].get("enum", ()),
            }
        )

    def _among(self, typed: str, ids: Iterable[str], fault: str) -> str:
        """By id, by name or by a word of a name. A refusal says nothing of what is out of sight."""
        names, wanted = (
            {it: self._now.name_of(it).casefold() for it in ids},
            as_name(typed).casefold(),
        )
        whole = [it for it, name in names.items() if wanted in (it.casefold(), name)]
        found = whole or [it for it, name in names.items() if f" {wanted} " in f" {name} "]
        if len(found) != 1:
            choices = f" Choose from: {', '.join(found or names)}." if names else ""
            raise InvalidError(
                f"{quoted(typed)} could be several.{choices}" if found else f"{fault}{choices}"
            )
        return found[0]

    @property
    def _now(self) -> Stage:
        return present_of(self._world).stage

    def _company(self) -> list[str]:
        """In a story where nobody is anywhere, everyone is at hand."""
        stage = self._now
        near = (
            stage.occupants(stage.space_of(self._me))
            if stage.present
            else [it.id for it in stage.cast() if not it.retired]
        )
        return [it for it in near if it != self._me]

    def _write(self, sheet: Sheet, *writes: tuple[str, Mapping[str, Any]]) -> list[Any]:
        """Make them, and tell what the character saw come of it."""
        world, before, results = self._world, self._view(), []
        made = Made(before.bookmark, [])
        for name, params in writes:
            tick = world.status().tick
            results.append(getattr(world, name)(**params).result())
            self._made += [made] * (len(results) == 1)
            made.beats.extend(
                [{"at": tick, "after_turns": True, name: dict(params)}] * (name != "advance")
            )
        self._made += [made] * (not writes)
        for text in news(self._now, before, self._view()):
            sheet.say(text)
        return results

    def look(self, sheet: Sheet, _: str = "") -> None:
        status = self._world.status()
        sheet.heading(f"{status.timescale.capitalize()} {status.tick}")
        sheet.say(" ".join(scene(self._view())))
        for number, it in enumerate(self._world.options(self._me), 1):
            roles = "".join(f", {self._now.name_of(value)}" for value in it.roles.values())
            sheet.say(it.text or f"{it.action}{roles}", lead=f"  {number}. ")

    def know(self, sheet: Sheet, _: str = "") -> None:
        for text in knowledge(self._view()).values() or ["You hold nothing yet."]:
            sheet.say(text)

    def go(self, sheet: Sheet, rest: str) -> None:
        stage = self._now
        here, me = stage.space_of(self._me), stage.entities[self._me]
        ways = sorted({it for it, way in stage.exits(here) if is_apparent(way, me)})
        spaces = (
            ways
            if here and stage.connections
            else [it.id for it in stage.in_order(SPACES) if it.id != here]
        )
        to = self._among(rest.removeprefix("to "), spaces, "you see no way there.")
        (moved,) = self._write(sheet, ("move", {"character": self._me, "to": to}))
        if moved.space is None:
            sheet.say(f"You will arrive on {stage.settings.timescale} {moved.arrives_at}.")
        else:
            self.look(sheet)

    def ask(self, sheet: Sheet, rest: str) -> None:
        who, _, about = rest.partition(" about ")
        if not about:
            raise InvalidError("say whom to ask and about what, as in: ask nell about key")
        of = self._among(who, self._company(), "there is nobody of that name here.")
        known = self._world.claim_schema(self._me)["properties"]["subject"]["enum"]
        # Nobody need have heard of a thing to ask after it by its whole name.
        named = (
            it.id
            for it in self._now.entities.values()
            if about.casefold() in (it.id.casefold(), it.name.casefold())
        )
        if whole := min(named, default=None):
            about = whole
        elif len(about.split()) < 2 and about not in self._now.facts:
            about = self._among(about, known, "you know of no such thing.")
        (result,) = self._write(sheet, ("question", {"asker": self._me, "of": of, "about": about}))
        if not result.answers:
            sheet.say(f"{self._now.name_of(of)} has nothing to say about that.")
        notes = [
            *(f"“{it.claim}” was a lie." for it in result.answers if it.lie),
            *["Something was kept back."] * result.evaded,
        ]
        for note in notes if self._is_author else ():
            sheet.say(f"Author: {note}", "dim")

    def tell(self, sheet: Sheet, rest: str) -> None:
        words, company = rest.split(), self._company()
        names = {self._now.name_of(it).casefold() for it in company}
        length = max(
            (n for n in range(1, len(words)) if " ".join(words[:n]).casefold() in names), default=1
        )
        claim = " ".join(words[length:]).removeprefix("that ")
        if not claim:
            raise InvalidError("say whom to tell and what, as in: tell nell key in cellar")
        to = self._among(" ".join(words[:length]), company, "there is nobody of that name here.")
        params = {"speaker": self._me, "to": to, "claim": claim}
        try:
            self._write(sheet, ("tell", params))
        except RefusedError:
            sheet.say("You do not hold that, so it is a lie.", "dim")
            self._write(sheet, ("tell", params | {"lie": True}))

    def examine(self, sheet: Sheet, rest: str) -> None:
        stage = self._now
        near = [it.id for it in stage.in_order(THINGS) if is_at_hand(stage, self._me, it.id)]
        lying = [it for it in near if placing(stage, it).carrier in (None, self._me)]
        seen = [it.thing for it in in_view(stage, self._me, present_of(self._world).mind(self._me))]
        named = stage.lookup(rest, THINGS) if rest else None
        things = (
            lying
            if not rest
            else [named.id]
            if named and named.id in lying
            else [self._among(rest, seen, "you see no such thing here.")]
        )
        before = self._view()
        self._write(sheet, *(("examine", {"character": self._me, "thing": it}) for it in things))
        if not any(news(stage, before, self._view())):
            sheet.say("You find nothing new.")

    def _take(self, sheet: Sheet, number: str) -> None:
        items = self._world.options(self._me).items
        if not (number.isdecimal() and len(number) < 9 and 1 <= int(number) <= len(items)):
            raise InvalidError(f"there is no option {number}. `look` lists those that you have.")
        it = items[int(number) - 1]
        self._write(sheet, ("act", {"character": self._me, "action": it.action, "roles": it.roles}))
        self.look(sheet)

    def wait(self, sheet: Sheet, rest: str) -> None:
        self._write(
            sheet, ("advance", {"ticks": convert_field("wait", Plain(rest or "1"), Several)})
        )
        self.look(sheet)

    def undo(self, sheet: Sheet, _: str) -> None:
        if not self._made:
            raise InvalidError("there is nothing to undo.")
        self._world.rewind(self._made.pop().bookmark).result()
        sheet.say("Undone.")
        self.look(sheet)

    def author(self, sheet: Sheet, _: str) -> None:
        self._is_author = not self._is_author
        sheet.say(f"The author's switch is {'on' if self._is_author else 'off'}.")

    def why(self, sheet: Sheet, rest: str) -> None:
        if not self._is_author:
            raise InvalidError(
                "`why` shows what your character cannot know. Type author to allow it."
            )
        who, colon, claim = rest.partition(": ")
        request = Reads.why.parse(
            {"holder": who, "claim": claim}
            if colon and self._now.lookup(who)
            else {"holder": self._me, "claim": rest}
        )
        show_answer(
            sheet, "why", request, attrs.asdict(Reads.why.answer(present_of(self._world), request))
        )

    def help(self, sheet: Sheet, _: str) -> None:
        sheet.fields(HELP.items())

    def save(self, sheet: Sheet, rest: str) -> None:
        """As a scenario that includes the one played."""
        source, path = self._source, Path(rest.strip("\"'") or "playthrough.yaml")
        if os.path.lexists(path) and path not in self._saved:
            raise ConflictError(f"{path} exists. Choose another name.")
        if os.path.isfile(source):  # noqa: PTH113
            file = Path(source).resolve()
            source = (
                Path(os.path.relpath(file, path.resolve().parent)).as_posix()
                if file.drive == path.resolve().drive
                else file.as_posix()
            )
        beats = [it for made in self._made for it in made.beats]
        document = {"include": [source], "players": [self._me], "script": beats}
        with replacing(path) as out:
            yaml.safe_dump(
                document,
                out,
                sort_keys=False,
                allow_unicode=True,
                default_flow_style=None,
                width=200,
            )
        self._saved.add(path)
        status, settings = self._world.status(), (f"--set={it}" for it in self._pairs)
        sheet.say("Saved. To play it again:")
        sheet.line(
            "  ",
            command_line("run", path, f"--seed={status.seed}", f"--ticks={status.tick}", *settings),
        )
