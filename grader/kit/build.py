"""The student's kit: starters, handout, data, and an engine with the open cases."""

import re

from grader.course.declarations import Assignment
from grader.course.handle import OUTLINE_FILE, CourseHandle, Outline
from grader.course.notebooks.assignment import NotebookAssignment
from grader.course.notebooks.course import NotebookCourse
from grader.errors import CourseError
from grader.kit.carried import ENGINE_FOLDER, engine_files
from grader.kit.folder import RECORD_FILE, record_of
from grader.kit.modules import split_starter
from grader.kit.notebooks import notebook_handout, student_notebooks
from grader.kit.own_starter import own_starter
from grader.kit.parts import (
    Files,
    catalog_files,
    data_content,
    importable,
    requirements,
    template,
    under,
    zipped,
)
from grader.kit.starter import Starter
from grader.marking.conditions import present_conditions
from grader.marking.forecast import GRADING_FILE, GradingMachine
from grader.marking.weights import Weights
from grader.messages import Message, Translator, message
from grader.sandbox.child.peers import SELF_CHECK
from grader.suite import Suite

LISTED_FILES = 10
SCRIPTS = ("check", "submit")
SELF_CHECK_FILE = f"{SELF_CHECK}.py"
_OTHER_GRADER = re.compile(rb"otter|nbgrader|nose\b")


def kit_files(
    course: CourseHandle, assignment: str, translate: Translator, weights: Weights | None = None
) -> Files:
    """Every file of the kit, in the translator's language, with the points that `weights` give."""
    declared, suite = course.assignment(assignment), course.confirmed_practice(assignment)
    if total := course.outline.out_of.get(declared.name):
        weights = (weights or Weights()).by_default_out_of(total)
    if weights:
        suite = _with_points(suite, weights)
    name, stored = declared.name, suite.to_bytes()
    if name.lower() in SCRIPTS:
        raise CourseError(f"{declared.file}: an assignment cannot be named {name}: its kit has a {name}.py.")
    data = {file.path: data_content(course, name, file) for file in suite.workspace.data}
    outline = _outline(course, suite, [*data, *([SELF_CHECK_FILE] if declared.notebooks else [])])
    grading = GradingMachine(
        conditions=present_conditions(suite.libraries, None), importable=importable(suite.libraries)
    )
    if isinstance(course, NotebookCourse):
        own = _from_notebooks(course.read(name), declared.title, grading, translate)
    else:
        own = _from_declarations(Starter(declared, suite, translate), declared, data, grading, translate)
    compiled = {
        GRADING_FILE: grading.model_dump_json().encode(),
        OUTLINE_FILE: outline.model_dump_json().encode(),
        f"{name}.suite": stored,
        **catalog_files(course, stored),
    }
    files = {
        **own,
        **{f"{script}.py": _script(script, translate) for script in SCRIPTS},
        f"test_{name}.py": template(
            "test.py",
            about=translate(message("One test for each exercise, with the feedback of `python check.py`.")),
            exercises="".join(f'    "{exercise}",\n' for exercise in suite.points),
        ),
        "requirements.txt": requirements(suite.libraries, "pytest"),
        **under(ENGINE_FOLDER, engine_files() | under("course", compiled)),
    }
    if declared.notebooks:  # The instructor's own README and requirements are no cause to refuse a kit.
        files["requirements.txt"] += _without_graders(data.pop("requirements.txt", b""))
        if "README.md" in data:
            del files["README.md"]
    if taken := {path.lower() for path in files} & {path.lower() for path in data}:
        raise CourseError(f"{declared.file}: the data of {name}: the kit has a {min(taken)} of its own.")
    files |= data
    return files | {RECORD_FILE: record_of(name, files)}


def _with_points(suite: Suite, weights: Weights) -> Suite:
    """A dropped exercise stays, for no points, since others may build on it."""
    points = weights.points_for(suite.points)
    exercises = [one.model_copy(update={"points": points.get(one.name, 0.0)}) for one in suite.exercises]
    written = [one.model_copy(update={"points": points.get(one.name, 0.0)}) for one in suite.written]
    return suite.model_copy(update={"exercises": exercises, "written": written})


def _outline(course: CourseHandle, suite: Suite, files: list[str]) -> Outline:
    """Of this assignment alone, since the others may not have been given yet."""
    name = suite.assignment
    return Outline(
        version=suite.version,
        exercises={name: list(suite.points)},
        modules={name: suite.workspace.modules},
        files={name: files},
        notebooks={name: course.outline.notebooks.get(name, {})},
        handed_out={key: one for key, one in course.outline.handed_out.items() if key == name},
        answers={name: course.outline.answers.get(name, {})},
        written={name: [one.slot for one in suite.written]},
        supplied={name: course.outline.supplied.get(name, [])},
    )


def _without_graders(requirements: bytes) -> bytes:
    """The kit stands in for the grader that the notebooks were written for."""
    return b"".join(line + b"\n" for line in requirements.splitlines() if not _OTHER_GRADER.match(line))


def _from_declarations(
    starter: Starter, assignment: Assignment, data: Files, grading: GradingMachine, translate: Translator
) -> Files:
    if assignment.starter:
        own = own_starter(assignment)
        return {"README.md": _handout(starter, own, data, grading, translate).encode(), **own}
    modules = _starter_modules(assignment, starter)
    return {
        "README.md": _handout(starter, modules, data, grading, translate).encode(),
        **modules,
        starter.notebook_name: starter.notebook(),
    }


def _from_notebooks(
    assignment: NotebookAssignment, title: str, grading: GradingMachine, translate: Translator
) -> Files:
    about = translate(message("Checks a question from inside the notebook."))
    return {
        "README.md": f"{notebook_handout(assignment, title, translate)}\n{translate(_versions(grading))}\n".encode(),
        **student_notebooks(assignment, translate),
        SELF_CHECK_FILE: template(
            SELF_CHECK_FILE, about=about, language=repr(translate.language), **_refusals(translate)
        ),
    }


def _versions(grading: GradingMachine) -> Message:
    return message(
        "Your work is graded with {versions}. Count on no other library.", versions=grading.versions()
    )


def _starter_modules(assignment: Assignment, starter: Starter) -> Files:
    if not assignment.modules:
        return {starter.module_name: starter.module().encode()}
    modules = split_starter(starter.module(), assignment.modules)
    if taken := modules.keys() & {f"{script}.py" for script in SCRIPTS}:
        problem = f"the kit has a {min(taken)} of its own"
        raise CourseError(f"{assignment.file}: the modules of {assignment.name}: {problem}.")
    return modules


def _handout(
    starter: Starter, modules: Files, data: Files, grading: GradingMachine, translate: Translator
) -> str:
    outermost = sorted({re.sub("/.*", "/", path) for path in data})
    written_in = [path for path, content in modules.items() if content]
    text = starter.handout(list(data) if len(data) <= LISTED_FILES else outermost, written_in)
    remarks = [_versions(grading)]
    if len(modules) > 1:
        several = message(
            "This assignment has several modules: {modules}. Write each function where its starter has it, "
            "and hand them in together, in one zip file.",
            modules=", ".join(f"`{path}`" for path in written_in),
        )
        remarks.insert(0, several)
    return "\n\n".join([f"{text}\n---", *map(translate, remarks)]) + "\n"


def kit_zip(
    course: CourseHandle, assignment: str, translate: Translator, weights: Weights | None = None
) -> bytes:
    """The kit as one folder in a zip."""
    return zipped(
        under(f"{course.require(assignment)}-kit", kit_files(course, assignment, translate, weights))
    )


def _refusals(translate: Translator) -> dict[str, str]:
    """As Python literals."""
    texts = {
        "old_python": message("This needs Python 3.11 or newer."),
        "no_engine": message("The hidden folder .engine is missing. Copy or unpack the whole kit again."),
        "no_library": message("A library is missing. Install the requirements with this command:"),
    }
    return {key: repr(translate(text)) for key, text in texts.items()}


def _script(command: str, translate: Translator) -> bytes:
    return template(
        "script.py",
        about=translate(message("Run this file with Python. `--help` lists its options.")),
        command=repr(command),
        # An English kit follows each student's locale.
        language=repr(None if translate.language == "en" else translate.language),
        **_refusals(translate),
    )
