"""A batch's results as JSON and as JUnit's XML."""

import re
from typing import Any
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from . import result_text
from .results import BatchResults, ScenarioResult, distinct

_NOT_IN_XML = re.compile("[^\t\n\r -\ud7ff\ue000-\ufffd\U00010000-\U0010ffff]")


def as_json(batch: BatchResults) -> dict[str, Any]:
    return {
        "passed": batch.passed,
        "scenarios": [
            {
                "name": result.name,
                "settings": result.settings,
                "runs": result.runs,
                "digests": result.digests,
                "errors": [{"seed": it.seed, "message": it.message} for it in result.errors],
                "expectations": [
                    {
                        "name": it.name,
                        "passed": it.passed,
                        "rate": it.rate,
                        "failing_seeds": it.failing_seeds,
                    }
                    for it in result.expectations
                ],
            }
            for result in batch.scenarios
        ],
    }


def _suite(result: ScenarioResult, title: str) -> Element:
    suite = Element("testsuite", name=title)

    def case(name: str, fault: str = "", *lines: str) -> Element:
        element = SubElement(suite, "testcase", classname=title, name=name, file=result.source)
        if fault:
            SubElement(element, fault, message=lines[0]).text = "\n".join(lines)
        return element

    names = distinct(it.name for it in result.expectations)
    for name, it in zip(names, result.expectations, strict=True):
        if not it.runs:
            case(name, "skipped", result_text.verdict_of(it))
        elif not it.passed:
            case(name, "failure", *result_text.failure_lines(it, result.timescale))
        elif it.bounds:
            SubElement(case(name), "system-out").text = result_text.verdict_of(it)
        else:
            case(name)
    faults = result_text.error_lines(result.errors, most=50)
    if result.runs < result.planned:
        faults.append(f"Interrupted after {result.runs:,} of {result.planned:,} runs.")
    if faults or not names:
        case(result_text.ENDS, "error" if faults else "", *faults)
    return suite


def as_junit(batch: BatchResults) -> str:
    """A suite for each scenario and setting, and a case for each expectation."""
    root = Element("testsuites", name="evenfall")
    root.extend(map(_suite, batch.scenarios, distinct(map(result_text.title_of, batch.scenarios))))
    tags = {"tests": "testcase", "failures": "failure", "errors": "error", "skipped": "skipped"}
    for group in (root, *root):
        for total, tag in tags.items():
            group.set(total, str(len(list(group.iter(tag)))))
    indent(root)
    body = _NOT_IN_XML.sub(lambda it: ascii(it[0])[1:-1], tostring(root, "unicode"))
    return f'<?xml version="1.0" encoding="utf-8"?>\n{body}\n'
