"""After an edit, just the exercises that it can change are built again, and the suite is that of a first build."""

import decimal
import linecache
import sys
from textwrap import dedent

import numpy as np
import pytest

from grader.course import building, source_courses
from grader.errors import CourseError

FILES = {
    "constants.py": "SCALE = 2\nUNUSED = 1\nLIMITS = {'low': 1, 'high': 9}\n",
    "tools/__init__.py": "from tools import shifting\n",
    "tools/shifting.py": "STEP = 1\ndef shift(x):\n    return x + STEP\ndef spare(x):\n    return x\n",
    "data/weight.txt": "3",
    "course.py": """
        import functools
        from dataclasses import dataclass
        from pathlib import Path

        import numpy as np

        import constants
        import tools
        from constants import LIMITS
        from grader.course import Answer, Assignment, Close, Course, Exercise, Mistake

        HERE = Path(__file__).parent
        TABLE = np.array([1, 2, 3])
        POWER = 2
        # top

        def numbers(rng):
            return (int(rng.integers(LIMITS["low"], LIMITS["high"])),)

        def scaled(x):
            return constants.SCALE * x

        def chained(x):
            return scaled(x) + tools.shifting.shift(x)

        @functools.cache
        def weight():
            return int((HERE / "data/weight.txt").read_text())

        def weighted(x, power=POWER):
            return weight() * x**power + int(TABLE.sum())

        def adder(amount):
            def added(x):
                return x + amount
            return added

        @dataclass
        class Box:
            side: int
            depth: int = 5

            @property
            def volume(self):
                return self.side * self.depth

        def given(x):
            return x + 7

        def filled(work, x):
            return work.Box(work.given(x)).volume

        def free(x):
            return x - 20

        def declared(reference, cases=numbers, **fields):
            return Exercise(reference, fields.pop("points", 1), fields.pop("task", ""), cases, draws=1, **fields)

        wrong = [
            Mistake("off", lambda x: x + 100, "Look again."),
            Mistake("zero", lambda x: 0, "Do something."),
        ]
        exercises = [
            declared(scaled, task="Scale it.", mistakes=wrong),
            declared(chained),
            declared(weighted, compare=Close(rtol=1e-6)),
            declared(adder(3)),
            declared(Box, probe=filled),
            declared(free, check=lambda result, x: result == x - 20),
            Answer("total", 1, "", lambda: weighted(2)),
        ]
        course = Course([Assignment("sums", "", exercises, supplied=[given])], libraries=["numpy"])
    """,
}
ALL = "scaled chained weighted added Box free total"


class Author:
    """Edits a course, and builds it as a new command would."""

    def __init__(self, folder, monkeypatch):
        self.folder, self._monkeypatch, self._built = folder / "course", monkeypatch, []
        for name, text in FILES.items():
            (self.folder / name).parent.mkdir(parents=True, exist_ok=True)
            (self.folder / name).write_text(dedent(text))
        build = building._open_part

        def counted(assignment, exercise, libraries):
            self._built.append(exercise.name)
            return build(assignment, exercise, libraries)

        monkeypatch.setattr(building, "_open_part", counted)
        monkeypatch.setattr(sys, "path", sys.path.copy())

    def edit(self, old, new, file="course.py"):
        text = (self.folder / file).read_text()
        assert text.count(old) == 1
        (self.folder / file).write_text(text.replace(old, new))

    def build(self, cache="cache", method="practice"):
        """The suite's bytes, and the names of the exercises that were built for it."""
        self._built.clear()
        linecache.clearcache()
        own = ("course", "constants", "tools", "tools.shifting")
        others = {name: sys.modules.pop(name) for name in own if name in sys.modules}
        course = source_courses.FolderCourse(self.folder)
        course._cache = self.folder.with_name(cache)
        try:
            with decimal.localcontext(), np.printoptions():
                return getattr(course, method)("sums").to_bytes(), " ".join(self._built)
        finally:
            for name in own:
                sys.modules.pop(name, None)
            sys.modules.update(others)

    def rebuilt(self):
        suite, names = self.build()
        assert suite == self.build(cache=f"empty-{len(list(self.folder.parent.iterdir()))}")[0]
        return names


@pytest.fixture
def author(tmp_path, monkeypatch):
    return Author(tmp_path, monkeypatch)


EDITS = [
    ("# top", "# A remark\n# that moves every line.\n# top", ""),
    ("# top", "import math\ndef unused(x):\n    return math.sin(x)\n# top", ""),
    ("Scale it.", "Multiply it.", ""),
    ("UNUSED = 1", "UNUSED = 2", "constants.py", ""),
    ("    return x\n", "    return -x\n", "tools/shifting.py", ""),
    ("declared(scaled, ", "declared(scaled, points=2, ", "scaled"),
    ("declared(scaled, ", "declared(scaled, lambda rng: (int(rng.integers(2, 50)),), ", "scaled"),
    ("x + 100", "x + 101", "scaled chained"),
    ("Look again.", "Look twice.", "scaled chained"),
    ("constants.SCALE * x", "constants.SCALE * x * x", "scaled chained"),
    ("SCALE = 2", "SCALE = 3", "constants.py", "scaled chained"),
    ("STEP = 1", "STEP = 1.0", "tools/shifting.py", "chained"),
    ("x + STEP", "x - STEP", "tools/shifting.py", "chained"),
    ("'high': 9", "'high': 90", "constants.py", "chained weighted added Box free"),
    ("[1, 2, 3]", "[1, 2, 4]", "weighted total"),
    ("POWER = 2", "POWER = 3", "weighted total"),
    ("return int((HERE", "return 2 * int((HERE", "weighted total"),
    ("rtol=1e-6", "rtol=1e-5", "weighted"),
    ("adder(3)", "adder(4)", "added"),
    ("declared(adder(4))", "declared(adder(4), builds_on=['scaled'])", "added"),
    ("depth: int = 5", "depth: int = 6", "Box"),
    ("self.side * self.depth", "self.side + self.depth", "Box"),
    ("x + 7", "x + 8", "Box"),
    ("result == x - 20", "result + 20 == x", "free"),
    ("weighted(2)", "weighted(3)", "total"),
    ("    declared(chained),\n", "", ""),
    ("    declared(scaled, ", "    declared(chained),\n    declared(scaled, ", "chained"),
]


def test_an_edit_rebuilds_what_depends_on_it(author):
    assert author.build()[1] == ALL
    for *edit, expected in EDITS:
        author.edit(*edit)
        assert author.rebuilt() == expected, edit


def test_data_settings_and_libraries_concern_every_exercise(author, monkeypatch):
    author.build()
    for edit in [
        ("3", "4", "data/weight.txt"),
        ("# top", "def prepare():\n    np.set_printoptions(precision=3)\nready = prepare()\n# top"),
        ("# top", "if POWER:\n    np.seterr()\n# top"),
        ("POWER = 2", "POWER = 0 + 3"),
        ('libraries=["numpy"]', 'libraries=["numpy", "scipy"]'),
    ]:
        author.edit(*edit)
        assert author.rebuilt() == ALL, edit
    assert author.build()[1] == ""
    monkeypatch.setattr(source_courses, "installed_versions", lambda: ["numpy-9.0.dist-info"])
    assert author.build()[1] == ALL


@pytest.mark.parametrize(
    ("before", "body"),
    [
        ("", "return x + getattr(constants, 'UN' + 'USED')"),
        ("", "return x + eval('constants.UNUSED')"),
        ("", "from constants import UNUSED\n    return x + UNUSED"),
        ("", "return x + len((HERE / 'constants.py').read_text())"),
        ("HELD = [constants]", "return x + HELD[0].UNUSED"),
        ("PLUS = np.frompyfunc(lambda x: x + constants.UNUSED, 1, 1)", "return PLUS(x)"),
        ("PLUS = np.vectorize(lambda x: x + constants.UNUSED)", "return int(PLUS(x))"),
        ("PLUS = functools.partial(lambda k, x: x + k, constants.UNUSED)", "return PLUS(x)"),
        ("PLUS = eval('lambda x: x + constants.UNUSED')", "return PLUS(x)"),
        ("BOX = Box(1)\nBOX.extra = constants.UNUSED", "return x + BOX.extra"),
    ],
)
def test_a_value_that_is_read_in_a_roundabout_way_is_never_stale(author, before, body):
    author.edit("def scaled(x):\n    return constants.SCALE * x", f"def scaled(x):\n    {body}")
    author.edit("exercises = [", f"{before}\nexercises = [")
    author.build()
    author.edit("UNUSED = 1", "UNUSED = 10", "constants.py")
    assert author.rebuilt().startswith("scaled chained")


@pytest.mark.parametrize(
    ("before", "draw"),
    [("SHARED = np.random.default_rng(0)", "SHARED.integers"), ("np.random.seed(0)", "np.random.randint")],
)
def test_exercises_that_share_a_generator_are_all_built(author, before, draw):
    author.edit("# top", before)
    author.edit("rng.integers", draw)
    author.build()
    author.edit("rtol=1e-6", "rtol=1e-5")
    assert author.rebuilt() == ALL.removesuffix(" total")


def test_a_helper_that_becomes_a_solution_is_no_longer_handed_out(author):
    author.edit("result == x - 20", "result == helper(x)")
    author.edit("# top", "def helper(x):\n    return x - 20")
    author.build()
    author.edit('"Do something."),', '"Do something."),\n    Mistake("other", helper, ""),')
    with pytest.raises(CourseError, match="uses the solution helper"):
        author.build()


def test_a_hidden_file_that_the_course_reads_is_never_stale(author):
    (author.folder / "data/weight.txt").rename(author.folder / "data/.weight")
    author.edit("data/weight.txt", "data/.weight")
    before, _ = author.build()
    author.edit("3", "4", "data/.weight")
    assert author.build()[0] != before


@pytest.mark.parametrize(
    ("top", "term"),
    [
        ("EXTRA = len(list((HERE / 'images').glob('*')))", "EXTRA"),
        ("", "len(os.listdir(HERE / 'images'))"),
        ("", "(HERE / 'images/new').exists()"),
        (
            "try:\n    EXTRA = len((HERE / '../images/new').read_text())\nexcept OSError:\n    EXTRA = 0",
            "EXTRA",
        ),
        ("", "len(os.listdir(HERE / '../images'))"),
        ("EXTRA = len(subprocess.check_output(['ls', HERE / '../images']))", "EXTRA"),
    ],
)
def test_a_file_that_the_course_only_looks_for_is_never_stale(author, top, term):
    author.edit("# top", f"import os, subprocess\n{top}")
    author.edit("constants.SCALE * x", f"constants.SCALE * x + {term}")
    images = (author.folder.parent if "../" in top + term else author.folder) / "images"
    images.mkdir()
    before, _ = author.build()
    (images / "new").write_text("1")
    assert author.build()[0] != before


def test_what_an_instructor_keeps_in_the_folder_builds_nothing(author):
    author.build()
    for name in ("grades.db", "download.zip"):
        (author.folder / name).write_text("1")
        assert author.build()[1] == ""
    assert author.build(method="confirmed_practice")[1] == ""


def test_cases_are_run_again_before_they_are_pinned_or_handed_out(author):
    author.edit("constants.SCALE * x", "constants.SCALE * x + (HERE / '../flag').exists()")
    before, _ = author.build()
    author.folder.with_name("flag").touch()
    after, built = author.build(method="confirmed_practice")
    assert (built, after != before) == (ALL, True)
    assert author.build() == (after, "")


def test_a_damaged_cache_is_built_anew(author):
    author.build()
    (file,) = author.folder.with_name("cache").glob("*.exercises")
    file.write_bytes(file.read_bytes()[:-9])
    author.edit("Scale it.", "Multiply it.")
    assert author.rebuilt() == ALL
