"""Where intake finds a written answer."""

import json

import pytest

from grader.course.loader import find_course
from grader.intake.collect import collect
from grader.intake.names import Wanted
from grader.kit.build import kit_files
from grader.marking.judge import wanted_for
from grader.messages import Translator
from grader.written import Slot, unpacked
from tests.written.essays import DOUBLE, FIGURE, PNG, answered, code, markdown, notebook

TEXT = "Units differ: $\\frac{a}{b}$."


@pytest.fixture(scope="module")
def course(essay_course):
    return find_course(str(essay_course))


@pytest.fixture(scope="module", params=["en", "tr"])
def kit(course, request):
    return kit_files(course, "essay", Translator(request.param))


def read(folder, wanted, files):
    (folder / "ada").mkdir(parents=True, exist_ok=True)
    for name, content in files.items():
        (folder / "ada" / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    (hand_in,) = collect([folder / "ada"], wanted, "ada")
    return hand_in


def answers(hand_in):
    return {
        name: [part.kind if part.kind == "image" else part.content for part in unpacked(answer)]
        for name, answer in hand_in.source.answers.items()
    }


def test_untouched_starters_are_no_work_and_hold_no_rubric(kit, course, tmp_path):
    for name in ("essay.py", "essay.ipynb"):
        assert "Nothing is written" in str(
            read(tmp_path / name, wanted_for(course, "essay"), {name: kit[name]}).problem
        )
    assert not any(b"names the units" in content for path, content in kit.items() if "/grader/" not in path)
    assert b"Plot the variances." in kit["README.md"]


def in_place(cells):
    cells[3]["source"] = "".join(cells[3]["source"]).replace("...", TEXT)


def overwritten(cells):
    cells[3] = markdown(TEXT)


def added(cells):
    cells.insert(4, markdown(TEXT))


def in_the_question(cells):
    cells[2]["source"].append(f"\n\n{TEXT}")


def moved(cells):
    in_place(cells)
    cells.append(cells.pop(3))


def merged(cells):
    in_place(cells)
    cells[2:4] = [markdown("".join(cells[2]["source"]) + "\n\n" + cells[3]["source"])]


def next_heading_deleted(cells):
    in_place(cells)
    del cells[4]


@pytest.mark.parametrize(
    "edit", [in_place, overwritten, added, in_the_question, moved, merged, next_heading_deleted]
)
def test_a_notebook_with_only_a_text_is_work(edit, kit, course, tmp_path):
    cells = json.loads(kit["essay.ipynb"])["cells"]
    edit(cells)
    stripped = notebook(*({key: value for key, value in cell.items() if key != "id"} for cell in cells))
    hand_in = read(
        tmp_path, wanted_for(course, "essay"), {"essay.ipynb": stripped, "essay.py": kit["essay.py"]}
    )
    assert answers(hand_in) == {"why_scale": [TEXT], "scree": []}


def test_a_module_has_its_text_as_typed_and_its_figure_beside_it(kit, course, tmp_path):
    module = kit["essay.py"].decode().replace("\n...\n", f"\n{TEXT}\n").replace("\n", "\r\n")
    hand_in = read(
        tmp_path, wanted_for(course, "essay"), {"essay.py": module, "scree.png": PNG, "cat.png": PNG}
    )
    assert answers(hand_in) == {"why_scale": [TEXT], "scree": ["image"]}


def test_a_function_is_an_answer_and_a_notebook_may_hold_the_rest(course, tmp_path):
    function = 'def scree():\n    """Bars.\n\nOf variance."""\n    bar()  # one each'
    files = {
        "essay.py": f"{function}\n\n\n# Next\n{DOUBLE}",
        "essay.ipynb": notebook(markdown("<!-- answer: why_scale -->\n![it](my%20plot.png)")),
        "my plot.png": PNG,
    }
    found = answers(read(tmp_path, wanted_for(course, "essay"), files))
    assert found == {"why_scale": ["![it](my%20plot.png)", "image"], "scree": [function]}


@pytest.mark.parametrize(
    ("typed", "found"),
    [
        ("why_scale: str = 'Units.'  # done", "Units."),
        ('why_scale = """\n    Units.\n\n# Heading\n"""\n\n# Next', "Units.\n\n# Heading"),
        ('why_scale = (\n    "Units "\n    "differ."\n)', 'why_scale = (\n    "Units "\n    "differ."\n)'),
        ('why_scale = "Units."\nwhy_scale = ...', "Units."),
    ],
)
def test_a_text_however_it_is_assigned(typed, found, course, tmp_path):
    hand_in = read(tmp_path, wanted_for(course, "essay"), {"essay.py": f"{typed}\n{DOUBLE}"})
    assert answers(hand_in)["why_scale"] == [found]


def test_two_copies_that_differ_only_in_an_answer_are_not_guessed_between(course, tmp_path):
    files = {"essay.ipynb": answered("One."), "essay (1).ipynb": answered("Two.")}
    assert "Hand in only one" in str(read(tmp_path, wanted_for(course, "essay"), files).problem)


def test_a_notebook_saved_as_a_module(course, tmp_path):
    module = f"# <!-- answer: why_scale -->\n# \n# {TEXT}\n\n# In[2]:\n\n\n{DOUBLE}"
    assert answers(read(tmp_path, wanted_for(course, "essay"), {"essay.py": module}))["why_scale"] == [TEXT]


def test_only_a_changed_answer_makes_a_new_hand_in(course, tmp_path):
    def digest(text, address):
        line = {"output_type": "execute_result", "data": {"text/plain": f"<Line2D at 0x{address}>"}}
        cells = markdown(f"<!-- answer: why_scale -->\n{text}"), code("# answer: scree\nplot()", line, FIGURE)
        return read(tmp_path, wanted_for(course, "essay"), {"essay.ipynb": notebook(*cells)}).source.digest

    assert digest("One.", "7f00aa11") == digest("One.  \n", "7f00bb22") != digest("Two.", "7f00aa11")


def test_an_answer_past_the_limit_is_cut_and_says_so(course, tmp_path):
    flood = {"output_type": "stream", "name": "stdout", "text": "x" * 300_000}
    cells = code("# answer: scree\nplot()", flood, 7, {"data": []}), markdown("The end.")
    hand_in = read(tmp_path, wanted_for(course, "essay"), {"essay.ipynb": notebook(*cells)})
    assert answers(hand_in)["scree"][-2] == "The end."
    assert "was left out" in str(hand_in.notes[0])


HANDED_OUT = ["# Lab", "Explain.", "YOUR ANSWER HERE", "x = ...", "Explain.", "YOUR ANSWER HERE", "Goodbye."]


@pytest.mark.parametrize("has_labels", [True, False])
def test_an_instructors_own_notebook(has_labels, tmp_path):
    slots = [Slot.in_notebook(name, "lab.ipynb", HANDED_OUT, [at], name) for name, at in (("a", 2), ("b", 5))]
    cells = list(map(markdown, HANDED_OUT))
    for name, at in (("a", 2), ("b", 5)):
        cells[at] = markdown(
            f"Answer {name}", metadata={"nbgrader": {"grade_id": name}} if has_labels else {}
        )
    cells.insert(6, code("plot()", FIGURE))
    if has_labels:
        cells.append(cells.pop(2))
    hand_in = read(
        tmp_path, Wanted("lab", frozenset(), written=tuple(slots)), {"lab.ipynb": notebook(*cells)}
    )
    assert answers(hand_in) == {"a": ["Answer a"], "b": ["Answer b", "plot()", "image"]}
