"""The starter module, the starter notebook and the handout, from an assignment's declarations."""

import ast
import inspect
import re
import sys
import textwrap
from collections.abc import Iterable, Iterator
from pathlib import Path

from grader.course.capturing import Capturer
from grader.course.declarations import Answer, Assignment, Exercise, Function, Written
from grader.course.notebooks.master import Cell
from grader.errors import CourseError
from grader.kit.notebooks import notebook_file
from grader.kit.parts import INSTALLING
from grader.marking.result import total
from grader.marking.wording import show_call, show_result
from grader.messages import Translator, message
from grader.suite import StoredExercise, Suite
from grader.values import Thrown
from grader.written import ANSWER_MARKER, END_MARKER

WIDTH = 96
LONGEST_EXAMPLE = 240


class Starter:
    """What students start from. Points and examples are the suite's, and so follow the policy."""

    def __init__(self, assignment: Assignment, suite: Suite, translate: Translator) -> None:
        self._assignment, self._translate = assignment, translate
        self._stored = {stored.name: stored for stored in suite.exercises}
        self._title = translate.gettext(assignment.title)
        self._introduction = self._text(assignment.introduction)
        self._points = suite.points
        self.module_name, self.notebook_name = f"{assignment.name}.py", f"{assignment.name}.ipynb"

    def module(self) -> str:
        """The imports, the supplied functions and a stub for each exercise."""
        advice = self._translate(message("Check your work with: {command}", command="python check.py"))
        docstring = _docstring("\n\n".join(filter(None, [self._title, self._introduction, advice])), "")
        stubs = list(map(self._stub, self._assignment.exercises))
        return "\n\n\n".join([f"{docstring}\n\n{self._preamble()}", *stubs]) + "\n"

    def notebook(self) -> bytes:
        """The module's stubs, each in a cell under its task."""
        cells = [("markdown", f"# {self._title}\n\n{self._introduction}"), ("code", self._preamble())]
        closing = ""  # Ends a written answer, at the top of the next cell.
        for exercise in self._assignment.exercises:
            section = closing + self._section(exercise)
            if isinstance(exercise, Written):
                cells += self._answer_cells(exercise, section)
            else:
                cells += [("markdown", section), ("code", self._stub(exercise))]
            closing = f"{END_MARKER}\n\n" if isinstance(exercise, Written) else ""
        advice = message("Save the notebook, and then run the next cell to check your work.")
        # The kernel's own Python has the requirements; the first one on the PATH may not.
        check = """import sys\n\nget_ipython().system(f'"{sys.executable}" check.py')"""
        cells += [("markdown", closing + self._translate(advice)), ("code", check)]
        return notebook_file([Cell(0, kind, source, source) for kind, source in cells])

    def handout(self, data_files: list[str], modules: list[str]) -> str:
        """The README: how to work and check, and every task. `modules` are those that students write in."""
        steps = [
            INSTALLING,
            message("Write your answers in `{file}`.", file=modules[0])
            if self._assignment.starter
            else message(
                "Write the functions in `{module}` or in `{notebook}`, not in both.",
                module="`, `".join(modules),
                notebook=self.notebook_name,
            ),
            message(
                "Run `python check.py` or `pytest` as often as you like, and then hand in the file that you wrote in."
            ),
        ]
        remarks = [
            message("`python check.py -e NAME` checks one exercise, and `--watch` checks whenever you save."),
            message("If your course has a submission page, `python submit.py` hands in from this folder."),
            message("The real grading adds hidden cases, with other sizes, values and options."),
            message("Points in all: {points}.", points=float(total(self._points.values()))),
        ]
        if data_files:
            remarks.append(message("The data: {files}.", files=", ".join(f"`{name}`" for name in data_files)))
        blocks = [
            f"# {self._title}",
            self._introduction,
            "\n".join(f"{number}. {self._translate(step)}" for number, step in enumerate(steps, 1)),
            "\n".join(map(self._translate, remarks)),
            *map(self._section, self._assignment.exercises),
        ]
        return "\n\n".join(filter(None, blocks)) + "\n"

    def _text(self, declared: str) -> str:
        return inspect.cleandoc(self._translate.gettext(declared))

    def _answer_cells(self, question: Written, section: str) -> list[tuple[str, str]]:
        """Both cells have the marker, so that the answer is found if either is moved or overwritten."""
        marker = ANSWER_MARKER.format(name=question.name)
        advice = self._translate(message("Answer in the next cell, and add more cells below it if you like."))
        place = (
            ("markdown", f"{marker}\n\n...")
            if question.kind == "text"
            else ("code", f"# answer: {question.name}\n...")
        )
        return [("markdown", f"{section}\n\n*{advice}*\n\n{marker}"), place]

    def _answer_stub(self, question: Written) -> str:
        task = self._text(question.task) or question.name
        if question.kind == "text":
            advice = message("Write your answer between the quotes. Markdown and $mathematics$ work there.")
            return f'{_comment(task)}\n{_comment(self._translate(advice))}\n{question.name} = r"""\n...\n"""'
        if question.kind == "figure":
            saving = message(
                "Save the figure as {file} beside this file, and hand in both.", file=question.name + ".png"
            )
            task += f"\n\n{self._translate(saving)}"
        return f"def {question.name}():\n{_docstring(task, '    ')}\n    raise NotImplementedError"

    def _section(self, exercise: Exercise | Answer | Written) -> str:
        points = self._translate(message("Points: {points}", points=float(self._points[exercise.name])))
        if isinstance(exercise, Written):
            points += " " + self._translate(message("(marked by hand)"))
            return "\n\n".join(filter(None, [f"## `{exercise.name}`", self._text(exercise.task), points]))
        stored = self._stored[exercise.name]
        heading = exercise.name
        if isinstance(exercise, Exercise) and not inspect.isclass(exercise.reference):
            heading = _signature(exercise, stored)
        blocks = [f"## `{heading}`", self._task(exercise), points]
        if stored.probe.function and isinstance(exercise, Exercise):
            said = message("It is tested like this, where `work` is your file:")
            blocks += [self._translate(said), f"```python\n{stored.probe.source}\n```"]
        if example := next(_examples(stored), None):
            blocks += [self._translate(message("An example, with arrays written as lists:")), example]
        return "\n\n".join(filter(None, blocks))

    def _task(self, exercise: Exercise | Answer) -> str:
        options = exercise.options if isinstance(exercise, Answer) else ()
        listed = "\n".join(f"- `{option.value!r}`: {self._text(option.text)}" for option in options)
        rules = exercise.rules if isinstance(exercise, Exercise) else ()
        statements = [rule.statement() for rule in rules]
        if self._stored[exercise.name].sorts_rows:
            statements.append(message("The order of the rows counts."))
        stated = " ".join(map(self._translate, statements))
        return "\n\n".join(filter(None, [self._text(exercise.task), listed, stated]))

    def _stub(self, exercise: Exercise | Answer | Written) -> str:
        if isinstance(exercise, Written):
            return self._answer_stub(exercise)
        task, stored = self._task(exercise) or exercise.name, self._stored[exercise.name]
        if isinstance(exercise, Answer):
            comment = _comment(task)
            return comment if exercise.probe or exercise.tests else f"{comment}\n{exercise.name} = ..."
        docstring = _docstring(task, "    ")
        if inspect.isclass(exercise.reference):
            return _class_stub(exercise.reference, docstring, self._assignment)
        return f"def {_signature(exercise, stored)}:\n{docstring}\n    raise NotImplementedError"

    def _preamble(self) -> str:
        """The imports and the supplied functions."""
        assignment = self._assignment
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


def _signature(exercise: Exercise, stored: StoredExercise) -> str:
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


def _examples(stored: StoredExercise) -> Iterator[str]:
    for case in stored.cases:
        is_shown = case.origin == "example" and not case.edge and not isinstance(case.expected, Thrown)
        if is_shown and stored.compare.quotes_expected():
            text = f"{show_call(stored, case)}\n→ {show_result(stored, stored.compare.right_result(case.expected))}"
            # Long values are shown by their size, as in <array 20×5>.
            if len(text) <= LONGEST_EXAMPLE and "<" not in text:
                yield f"```\n{text}\n```"


def _comment(text: str) -> str:
    lines = (line for one in text.splitlines() for line in textwrap.wrap(one, WIDTH - 2) or [""])
    return "\n".join(f"# {line}".rstrip() for line in lines)


def _docstring(text: str, indent: str) -> str:
    escaped = text.replace("\\", "\\\\").replace('"""', '\\"\\"\\"')
    lines = [
        textwrap.fill(line, WIDTH - len(indent), break_long_words=False, break_on_hyphens=False)
        for line in f'"""{escaped}'.splitlines()
    ]
    body = "\n".join(lines)
    closing = '\n"""' if "\n" in body or body.endswith('"') else '"""'
    return textwrap.indent(body + closing, indent)
