"""A batch's results as JSON and as JUnit's XML."""

import re
from typing import Any
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from attrs import asdict

from . import result_text
from .results import BatchResults, ScenarioResult, distinct

_NOT_IN_XML = re.compile("[^\t\n\r -\ud7ff\ue000-\ufffd\U00010000-\U0010ffff]")


def _found(result: ScenarioResult, arc: str) -> list[dict[str, Any]]:
    found = result.find(arc) if result.planned else {}
    return [{"seed": it, "tick": tick, "replay": result.replay(it)} for it, tick in found.items()]


def as_json(batch: BatchResults, arc: str | None = None) -> dict[str, Any]:
    return {
        "passed": batch.passed,
        "scenarios": [
            {
                "name": result.name,
                "settings": result.settings,
                "runs": result.runs,
                "digests": result.digests,
                "errors": [{"seed": it.seed, "message": it.message} for it in result.errors],
                "failed_turns": result.failed_turns and asdict(result.failed_turns),
                "unfired": list(map(asdict, result.coverage.unfired)),
                "expectations": [
                    {
                        "name": it.name,
                        "passed": it.passed,
                        "rate": it.rate,
                        "failing_seeds": it.failing_seeds,
                        "excluded": it.excluded,
                        "contrasts": list(map(asdict, it.contrasts)),
                    }
                    for it in result.expectations
                ],
            }
            | ({} if arc is None else {"found": _found(result, arc)})
            for result in batch.scenarios
        ],
    }


def _suite(result: ScenarioResult, title: str) -> Element:
    suite = Element("testsuite", name=title, time=f"{result.seconds:.3f}")

    def case(name: str) -> Element:
        return SubElement(suite, "testcase", classname=title, name=name, file=result.source)

    def add_fault(element: Element, tag: str, kind: str, lines: list[str]) -> None:
        SubElement(element, tag, message=lines[0], type=kind).text = "\n".join(lines)

    names = distinct(it.name for it in result.expectations)
    for name, it in zip(names, result.expectations, strict=True):
        element, verdict = case(name), result_text.verdict_of(it)
        if not it.runs:
            SubElement(element, "skipped", message=verdict).text = verdict
        elif not it.passed:
            lines = result_text.failure_lines(it, result.timescale)
            add_fault(element, "failure", "rate" if it.bounds else "expectation", lines)
        elif it.bounds or it.excluded:
            lines = [verdict, *result_text.contrast_lines(it, result.timescale)]
            SubElement(element, "system-out").text = "\n".join(lines)
    faults = result_text.error_lines(result.errors, most=50)
    if result.runs < result.planned:
        faults.append(f"Interrupted after {result.runs:,} of {result.planned:,} runs.")
    if faults or result.failed_turns or not names:
        element = case(result_text.ENDS)
        if faults:
            kind = "load" if not result.planned else "run" if result.errors else "interrupted"
            add_fault(element, "error", kind, faults)
        if result.failed_turns:
            lines = result_text.failed_turn_lines(result.failed_turns)
            SubElement(element, "system-err").text = "\n".join(lines)
    for element in suite:  # The same runs serve every case, and readers add the cases up.
        element.set("time", f"{result.seconds / len(suite):.3f}")
    return suite


def as_junit(batch: BatchResults) -> str:
    """A suite for each scenario and setting, and a case for each expectation."""
    seconds = sum(it.seconds for it in batch.scenarios)
    root = Element("testsuites", name="evenfall", time=f"{seconds:.3f}")
    root.extend(map(_suite, batch.scenarios, distinct(map(result_text.title_of, batch.scenarios))))
    tags = {"tests": "testcase", "failures": "failure", "errors": "error", "skipped": "skipped"}
    for group in (root, *root):
        for total, tag in tags.items():
            group.set(total, str(len(list(group.iter(tag)))))
    indent(root)
    body = _NOT_IN_XML.sub(lambda it: ascii(it[0])[1:-1], tostring(root, "unicode"))
    return f'<?xml version="1.0" encoding="utf-8"?>\n{body}\n'
