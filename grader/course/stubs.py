"""The code of a generated starter."""

import ast
import inspect
import re
import sys
import textwrap
from collections.abc import Iterable
from pathlib import Path

from grader.course.capturing import Capturer
from grader.course.declarations import Answer, Assignment, Exercise, Function
from grader.course.reach import names_in
from grader.errors import CourseError
from grader.intake import scan
from grader.suite import StoredExercise
from grader.values import Probe

WIDTH = 96


def stub(assignment: Assignment, exercise: Exercise | Answer, stored: StoredExercise, task: str) -> str:
    """The place for an answer, with its task."""
    if isinstance(exercise, Answer):
        return as_comment(task) + f"\n{exercise.name} = ..." * _is_read_by_name(exercise)
    docstring = as_docstring(task, "    ")
    if inspect.isclass(exercise.reference):
        return _class_stub(exercise.reference, docstring, assignment)
    return f"def {signature_of(exercise, stored)}:\n{docstring}\n    raise NotImplementedError"


def _is_read_by_name(answer: Answer) -> bool:
    """If no probe reads it, the name is only a heading, and the task says what to write."""
    probes = [test.probe for test in answer.tests] or [answer.probe or answer.name]
    return any(answer.name in _names_read(probe) for probe in probes)


def _names_read(probe: Function | Probe | str) -> set[str]:
    if isinstance(probe, str):
        return set(scan.words(scan.bare(probe)))
    if isinstance(probe, Probe):
        return _names_read(probe.statements) if probe.statements else {probe.call or "", *probe.attributes}
    code = getattr(probe, "__code__", None)
    return set(names_in(code)) if code else set()


def preamble(assignment: Assignment) -> str:
    """The imports and the supplied functions."""
    sources = [textwrap.dedent(inspect.getsource(function)).rstrip() for function in assignment.supplied]
    imports = {"import numpy as np"}
    for function, source in zip(assignment.supplied, sources, strict=True):
        if function.__name__ in (exercise.name for exercise in assignment.exercises):
            raise CourseError(f"{assignment.file}: exercise {function.__name__}: it is also supplied.")
        for name in _globals_read(function, source):
            used = function.__globals__[name]
            if inspect.ismodule(used):
                imports.add(f"import {used.__name__}" + (f" as {name}" if name != used.__name__ else ""))
            elif not any(used is other for other in assignment.supplied):
                raise CourseError(
                    f"{assignment.file}: the supplied function {function.__name__} uses {name}, "
                    "which the starter would not hold."
                )
    # A quoted annotation names something that the starter does not import.
    sources = [re.sub(r'\) -> "[^"]*":', "):", source) for source in sources]
    return "\n\n\n".join(["\n".join(sorted(imports)), *sources])


def _globals_read(function: Function, source: str) -> set[str]:
    nodes = list(ast.walk(ast.parse(source)))
    names = [node for node in nodes if isinstance(node, ast.Name)]
    local = {node.arg for node in nodes if isinstance(node, ast.arg)}
    local |= {node.id for node in names if isinstance(node.ctx, ast.Store)}
    return ({node.id for node in names} - local) & function.__globals__.keys()


def signature_of(exercise: Exercise, stored: StoredExercise) -> str:
    """Only the parameters that cases fill, and only the defaults that they rely on."""
    whole = inspect.signature(exercise.reference)
    if exercise.probe:
        return f"{exercise.name}{_bare(whole.parameters.values())}"
    filled = [whole.bind(*case.arguments, **case.keywords).arguments for case in stored.cases]
    shown: list[inspect.Parameter] = []
    for one in whole.parameters.values():
        if any(one.name in names for names in filled):
            follows_default = one.kind != one.KEYWORD_ONLY and any(p.default is not p.empty for p in shown)
            is_always_given = all(one.name in names for names in filled) and not follows_default
            shown.append(one.replace(default=one.empty) if is_always_given else one)
    return f"{exercise.name}{_bare(shown)}"


def _bare(parameters: Iterable[inspect.Parameter]) -> str:
    """With no annotations, and None for a default that cannot be written down."""

    def bare(one: inspect.Parameter) -> inspect.Parameter:
        try:
            ast.literal_eval(repr(one.default))
        except (ValueError, SyntaxError):
            one = one if one.default is one.empty else one.replace(default=None)
        return one.replace(annotation=one.empty)

    return str(inspect.Signature(list(map(bare, parameters))))


_ADDED_BY_PYTHON = ("__replace__", "__annotate_func__")
"""To a dataclass from 3.13 on, and to a class with annotations from 3.14 on."""


def _class_stub(reference: type, docstring: str, assignment: Assignment) -> str:
    """Its public and special methods. It keeps the bases that students have: a library's, or their own."""
    capturer, bases, imports = Capturer(sys.modules, []), [], []
    for base in reference.__bases__:
        if base.__name__ in (one.name for one in assignment.exercises):
            bases.append(base.__name__)
        elif base is not object and (found := capturer.imported(base)):
            bases.append(found.name)
            imports += [f"from {found.module} import {found.name}\n\n\n"] * (found.module != "builtins")
    inherits = f"({', '.join(bases)})" if bases else ""
    blocks = [f"class {reference.__name__}{inherits}:\n{docstring}"]
    for name, member in vars(reference).items():
        function = getattr(member, "fget", None) or getattr(member, "__func__", member)
        if not inspect.isfunction(function) or name in _ADDED_BY_PYTHON:
            continue
        # Of what `dataclass` generates, students need only the constructor.
        is_written = Path(inspect.unwrap(function).__code__.co_filename).is_file()
        if name == "__init__" or (is_written and (not name.startswith("_") or name.endswith("__"))):
            decorator = f"    @{type(member).__name__}\n" if function is not member else ""
            signature = _bare(inspect.signature(function).parameters.values())
            blocks.append(f"{decorator}    def {name}{signature}:\n        raise NotImplementedError")
    return "".join(imports) + "\n\n".join(blocks)


def as_comment(text: str) -> str:
    """Wrapped to the starter's width."""
    lines = (line for one in text.splitlines() for line in textwrap.wrap(one, WIDTH - 2) or [""])
    return "\n".join(f"# {line}".rstrip() for line in lines)


def as_docstring(text: str, indent: str) -> str:
    """Wrapped, quoted and indented."""
    escaped = text.replace("\\", "\\\\").replace('"""', '\\"\\"\\"')
    lines = [
        textwrap.fill(line, WIDTH - len(indent), break_long_words=False, break_on_hyphens=False)
        for line in f'"""{escaped}'.splitlines()
    ]
    body = "\n".join(lines)
    closing = '\n"""' if "\n" in body or body.endswith('"') else '"""'
    return textwrap.indent(body + closing, indent)
