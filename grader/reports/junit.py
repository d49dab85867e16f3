"""JUnit XML, which CI systems show as test results."""

import re
from collections.abc import Iterable
from pathlib import Path
from typing import Literal, NamedTuple
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from grader.files import write_whole
from grader.marking.result import Result
from grader.messages import Translator

# XML 1.0 cannot hold these, even escaped.
_FORBIDDEN = re.compile("[\0-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


class JunitCase(NamedTuple):
    """One test case. `text` explains a problem, and is otherwise shown as the test's output."""

    group: str
    name: str
    problem: Literal["failure", "error", "skipped"] | None
    text: str


def junit_cases(student: str, result: Result, translate: Translator) -> list[JunitCase]:
    """One for each exercise. A hand-in with no score is a single error."""
    group, notes = f"{result.assignment}.{student}", list(map(translate, result.notes))
    if result.status != "graded":
        return [JunitCase(group, result.status, "error", "\n".join(notes))]
    cases = []
    for mark in result.marks:
        if mark.status == "unmarked":
            cases.append(JunitCase(group, mark.name, "skipped", "\n".join(map(translate, mark.feedback))))
            continue
        failed = mark.status != "passed"
        points = translate.out_of(mark.score, mark.max_score)
        lines = [*map(translate, mark.feedback), *(notes if failed else ()), points]
        cases.append(JunitCase(group, mark.name, "failure" if failed else None, "\n".join(lines)))
    return cases


def write_junit(file: Path, cases: Iterable[JunitCase]) -> None:
    """Each group is a test suite."""
    root = Element("testsuites")
    suites: dict[str, Element] = {}
    for case in cases:
        group, name, text = (_FORBIDDEN.sub("\ufffd", part) for part in (case.group, case.name, case.text))
        if group not in suites:
            suites[group] = SubElement(root, "testsuite", name=group)
        element = SubElement(suites[group], "testcase", classname=group, name=name)
        if case.problem:
            SubElement(element, case.problem, message=text.partition("\n")[0]).text = text
        elif text:
            SubElement(element, "system-out").text = text
    for element in (root, *suites.values()):
        if skipped := sum(1 for _ in element.iter("skipped")):
            element.set("skipped", str(skipped))
        for attribute, tag in (("tests", "testcase"), ("failures", "failure"), ("errors", "error")):
            element.set(attribute, str(sum(1 for _ in element.iter(tag))))
    indent(root)
    file.parent.mkdir(parents=True, exist_ok=True)
    write_whole(file, tostring(root, encoding="utf-8", xml_declaration=True))
