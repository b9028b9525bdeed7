"""`evenfall export`."""

import codecs
from pathlib import Path
from typing import Literal

import msgspec

from ...actors.values.errors import InvalidError
from ...actors.values.prose import LINE_BREAKS
from ...runtime.saved_world import SavedWorld, moment_of, unchanged
from ..reports.scope import Scope, scope_of
from ..reports.tables import TABLES, Table
from ..shared.safe_write import check_target, replacing
from ..shared.spreadsheet import ENCODING, Sink, write_csv
from ..terminal.output import remark, results
from .options import Who

_Name = Literal["holdings", "events", "memories", "relationships", "grounds", "actions", "arcs"]


def _write_csv(table: Table, scope: Scope, sink: Sink) -> None:
    write_csv(table.columns, table.rows(scope), sink)


def _write_jsonl(table: Table, scope: Scope, sink: Sink) -> None:
    for row in table.rows(scope):
        line = msgspec.json.encode(dict(zip(table.columns, row, strict=True))).decode()
        sink.write(f"{line if line.isascii() else line.translate(LINE_BREAKS)}\n")


def export(
    db: Path,
    table: _Name | None = None,
    /,
    *,
    out: Path | None = None,
    format: Literal["csv", "jsonl"] | None = None,
    who: Who = None,
    since: int = 0,
    until: int | None = None,
) -> None:
    """Write a saved world's tables as CSV or JSON Lines.

    Parameters
    ----------
    db
        The saved world. Another process may be writing it.
    table
        The table to write. Without one, all of them go into the folder --out.
    out
        The file for one table, or the folder for all. By default, standard output.
    format
        By default jsonl if --out ends in .jsonl or .ndjson, and otherwise csv.
    who
        Only these characters, by id or name, and the events that they saw.
    since
        The first tick to write.
    until
        The last tick to write. By default, the present.
    """
    suffix = out.suffix.lower() if out else ""
    format = format or ("jsonl" if suffix in (".jsonl", ".ndjson") else "csv")
    write = _write_csv if format == "csv" else _write_jsonl
    with SavedWorld(db) as world, unchanged(world):
        scope = scope_of(moment_of(world), who or (), since, until)
        if table and out is None:
            # Past the text layer, which on Windows would double the CSV's carriage returns.
            write(TABLES[table], scope, codecs.getwriter("utf-8")(results().buffer))
            results().buffer.flush()
            return
        if table and out:
            targets = {str(table): out}
        elif out is None or out.is_file() or suffix in (".csv", ".jsonl", ".ndjson"):
            raise InvalidError(
                f"name one table ({', '.join(TABLES)}), or give --out a folder to write them all."
            )
        else:
            out.mkdir(parents=True, exist_ok=True)
            targets = {name: out / f"{name}.{format}" for name in TABLES}
        for path in targets.values():
            check_target(path, db)
        for name, path in targets.items():
            with replacing(path, ENCODING if format == "csv" else "utf-8") as file:
                write(TABLES[name], scope, file)
            remark(f"Wrote {path}.")
