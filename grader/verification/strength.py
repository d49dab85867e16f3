"""Tells the author how strong an exercise's cases are: what they let through, and what they never reach."""

import ast
from collections.abc import Iterator
from pathlib import Path

from grader.course.declarations import Assignment
from grader.course.mutants import mutants_of, own_definitions
from grader.course.reference import Reference
from grader.course.replica import Definition
from grader.course.trials import MOST_STEPS, Trials
from grader.suite import StoredExercise, Survey
from grader.verification.check import CheckResult

SECTION = "small edits to the reference are caught"


def strength_check(
    assignment: Assignment, reference: Reference, stored: StoredExercise, survey: Survey
) -> CheckResult:
    """A note, and no failure, since an edit may well leave the function right."""
    caught = survey.mutants - len(survey.surviving)
    figures = [
        f"{len(stored.cases)} cases catch {caught} of {survey.mutants} edits"
        if survey.mutants
        else f"{len(stored.cases)} cases, and no edit could be tried",
        *([f"{survey.rejected / survey.drawn:.0%} of the draws were rejected"] if survey.drawn else []),
    ]
    findings = list(_unreached(assignment, reference, stored))
    if survey.surviving:
        mutants = mutants_of(assignment, reference.exercise)
        findings.append("These pass every open case. If one is wrong, add a case on which it shows:")
        for mutant in (mutants[place] for place in survey.surviving):
            findings += [_place(mutant.definition, mutant.edit.line), *mutant.diff()]
    return CheckResult(
        section=SECTION,
        name=f"{assignment.name}: {stored.name}",
        outcome="note" if findings or not survey.mutants else "ok",
        detail="\n".join([f"{'. '.join(figures)}.", *findings]),
    )


def _place(definition: Definition, line: int) -> str:
    if definition.file.startswith("<"):  # Statements that were gathered from a notebook's cells.
        return f"{Path(definition.file.strip('<>')).name}, in `{definition.tree.name}`"
    return f"{Path(definition.file).name}, line {line}"


def _unreached(assignment: Assignment, reference: Reference, stored: StoredExercise) -> Iterator[str]:
    trials = Trials(reference, min(stored.cases, key=lambda case: case.input_size))
    if not trials.can_mutate:
        return
    for case in stored.cases:
        trials.result(trials.solution(), case, 20 * MOST_STEPS)
    for definition in own_definitions(assignment, reference.exercise):
        reached = {line for file, line in trials.tally.reached if file == definition.file}
        for line in _first_unreached(definition.tree, reached):
            yield f"No case reaches {_place(definition, line)}: {definition.lines[line - 1].strip()}"


def _first_unreached(node: ast.AST, reached: set[int]) -> Iterator[int]:
    """Of each block, since what follows or lies within is then unreached too."""
    for _, held in ast.iter_fields(node):
        for inner in held if isinstance(held, list) else ():
            if (
                isinstance(inner, ast.stmt)
                and inner.lineno not in reached
                and not isinstance(node, ast.ClassDef)
            ):
                yield inner.lineno
                break
            if isinstance(inner, (ast.stmt, ast.ExceptHandler, ast.match_case)):
                yield from _first_unreached(inner, reached)
