"""The starter module, the starter notebook and the handout, from an assignment's declarations."""

import inspect
from collections.abc import Iterator

from grader.course.declarations import Answer, Assignment, Exercise, Written
from grader.course.notebooks.master import Cell
from grader.course.stubs import as_comment, as_docstring, preamble, signature_of, stub
from grader.kit.notebooks import notebook_file
from grader.kit.parts import INSTALLING
from grader.marking.result import total
from grader.marking.wording import show_call, show_result
from grader.messages import Translator, message
from grader.suite import StoredExercise, Suite
from grader.values import Thrown
from grader.written import ANSWER_MARKER, END_MARKER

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
        docstring = as_docstring("\n\n".join(filter(None, [self._title, self._introduction, advice])), "")
        stubs = list(map(self._stub, self._assignment.exercises))
        return "\n\n\n".join([f"{docstring}\n\n{preamble(self._assignment)}", *stubs]) + "\n"

    def notebook(self) -> bytes:
        """The module's stubs, each in a cell under its task."""
        cells = [
            ("markdown", f"# {self._title}\n\n{self._introduction}"),
            ("code", preamble(self._assignment)),
        ]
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
            return (
                f'{as_comment(task)}\n{as_comment(self._translate(advice))}\n{question.name} = r"""\n...\n"""'
            )
        if question.kind == "figure":
            saving = message(
                "Save the figure as {file} beside this file, and hand in both.", file=question.name + ".png"
            )
            task += f"\n\n{self._translate(saving)}"
        return f"def {question.name}():\n{as_docstring(task, '    ')}\n    raise NotImplementedError"

    def _section(self, exercise: Exercise | Answer | Written) -> str:
        points = self._translate(message("Points: {points}", points=float(self._points[exercise.name])))
        if isinstance(exercise, Written):
            points += " " + self._translate(message("(marked by hand)"))
            return "\n\n".join(filter(None, [f"## `{exercise.name}`", self._text(exercise.task), points]))
        stored = self._stored[exercise.name]
        heading = exercise.name
        if isinstance(exercise, Exercise) and not inspect.isclass(exercise.reference):
            heading = signature_of(exercise, stored)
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
        task = self._task(exercise) or exercise.name
        return stub(self._assignment, exercise, self._stored[exercise.name], task)


def _examples(stored: StoredExercise) -> Iterator[str]:
    for case in stored.cases:
        is_shown = case.origin == "example" and not case.edge and not isinstance(case.expected, Thrown)
        if is_shown and stored.compare.quotes_expected():
            text = f"{show_call(stored, case)}\n→ {show_result(stored, stored.compare.right_result(case.expected))}"
            # Long values are shown by their size, as in <array 20×5>.
            if len(text) <= LONGEST_EXAMPLE and "<" not in text:
                yield f"```\n{text}\n```"
