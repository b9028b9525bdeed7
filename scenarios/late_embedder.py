"""Meaning for the reads of a finished run, which has no frames or ticks to hold up."""

import inspect
import logging

from ..actors.definition.scenario import Scenario
from ..actors.embedding import source_of
from ..actors.search.embedder import bodies_of
from ..actors.state.hooks import HOOK_FAULTS, users_traceback
from ..actors.storage.moments import Moment


class LateEmbedder:
    """The first query embeds what the run had not got to. None of it is saved."""

    def __init__(self, scenario: Scenario, moment: Moment) -> None:
        self.model, self._load = source_of(scenario)
        self.timeout_s, self.arrivals, self.unsaved = 0.0, 0, dict[bytes, bytes]()
        self._moment, self._error = moment, ""

    def of_query(self, text: str) -> bytes | None:
        if self._error:
            return None
        try:
            embed = self._load()
            if inspect.iscoroutinefunction(embed):
                return None
            for key, words in self._lacking().items() if not self.arrivals else ():
                (self.unsaved[key],) = bodies_of(embed([words]), 1)
            self.arrivals = 1
            return bodies_of(embed([text]), 1)[0] if text else None
        except HOOK_FAULTS as fault:
            self._error = f"the embedder failed: {users_traceback(fault)}"
            logging.getLogger("evenfall").warning("Ranking by words, since %s", self._error)
            return None

    def _lacking(self) -> dict[bytes, str]:
        moment = self._moment
        minds = (moment.mind(it.id) for it in moment.stage.cast())
        memories = [it for mind in minds for it in mind.memories_as_set.values()]
        pairs = zip(memories, moment.vectors.of(memories, self.model, None), strict=True)
        return {it.content.key: it.content.text for it, body in pairs if not body}

    def pending(self) -> int:
        self.of_query("")
        return len(self._lacking())

    def error(self) -> str | None:
        return self._error or None
