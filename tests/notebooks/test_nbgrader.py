import pytest

from tests.notebooks.samples import VECTORS_ANSWERS, answered, cells_of, code, results, scores, text, write

FULL = {"vectors_ones": 1, "cell_4a": 2, "auto": 1, "halves": 2, "free": 0, "words_ones": 1}


def stripped(cells):
    return [one | {"metadata": {}} for one in cells]


@pytest.fixture(scope="module")
def graded(run_grader, vectors, tmp_path_factory):
    root, kit = vectors
    folder, given = tmp_path_factory.mktemp("class"), cells_of(kit / "vectors.ipynb")
    right = answered(given, VECTORS_ANSWERS)
    words = answered(cells_of(kit / "words.ipynb"), {"YOUR CODE HERE": "word = 'tide'"})
    wrong = answered(right, {"# Double it.": "v = w * 3"})
    ones, double, norm = map(code, VECTORS_ANSWERS.values())
    below = [*given[:4], ones, *given[4:6], double, *given[6:9], code("norm = 0"), norm, *given[9:]]
    hand_ins = {
        "right": right,
        "stripped": stripped(right),
        "writer": stripped([*right[:-1], text("It goes along the axes.")]),
        "moved": stripped([*right[:2], *right[6:10], code("print('scratch')"), *right[2:6], *right[10:]]),
        "copied": [*right[:2], right[3], *right[2:], right[5]],
        "deleted": [one for one in right if "assert" not in one["source"] or "nose" in one["source"]],
        "unlocked": answered(right, {"SIZE = 3": "pass"}),
        "in-locked": [
            one | {"source": f"{one['source']}\n{VECTORS_ANSWERS['def norm']}"}
            if "SIZE = 3" in one["source"]
            else one
            for one in [*right[:6], given[6], *right[7:]]
        ],
        "in-test": answered(given, {"assert_equal(v.shape": "v = np.ones(3)"}),
        "wrong": wrong,
        "edited": answered(wrong, {'"""Checks v."""': "v = np.full(3, 4)"}),
        "half": answered(right, {"def norm": "norm = sum"}),
        "zeros": answered(right, {"v = np.array": "v = np.zeros(3)"}),
        "stub-above": answered(right, {"v = np.array": "raise NotImplementedError()\nv = np.ones(3)"}),
        "one-notebook": right,
        "below": below,
        "stripped-below": stripped(below),
        "at-the-end": [*right[:6], given[6], *right[7:], code(right[6]["source"])],
        "scratch": [*right[:4], code("v = None"), *right[4:10], code("norm = None"), *right[10:]],
        "skipped": [*right[:2], given[2], *right[3:4], code("w = np.full(3, 2)"), *right[4:]],
    }
    for student, cells in hand_ins.items():
        work = write(folder / "submitted" / student / "ps1" / "vectors.ipynb", cells).parent
        (work / "timestamp.txt").write_text(
            f"2026-02-0{1 + (student == 'right')} 14:58:23.948203 America/Los_Angeles"
        )
        if student != "one-notebook":
            drawn = [code("plot(word)")] * (student == "writer")
            write(work / ("words (1).ipynb" if student == "moved" else "words.ipynb"), [*words, *drawn])
    write(folder / "submitted" / "absent" / "ps2" / "other.ipynb", words)
    return results(run_grader("grade", "ps1", "submitted", "--course", root, "--json", cwd=folder)), folder


@pytest.mark.parametrize("student", ["right", "stripped", "moved", "copied", "deleted", "unlocked"])
def test_tests_find_their_places(graded, student):
    assert scores(graded[0][student]) == FULL


@pytest.mark.parametrize("student", ["below", "stripped-below", "at-the-end", "scratch"])
def test_a_test_waits_for_an_answer_below_it_only_if_the_stub_is_left(graded, student):
    assert scores(graded[0][student]) == FULL


def test_a_skipped_question_takes_nothing_from_the_next(graded):
    assert scores(graded[0]["skipped"]) == FULL | {"vectors_ones": 0}


@pytest.mark.parametrize("student", ["wrong", "edited"])
def test_a_cell_is_all_or_nothing_by_the_instructors_copy(graded, student):
    assert scores(graded[0][student]) == FULL | {"cell_4a": 0}
    assert graded[0][student]["marks"]["cell_4a"]["feedback"] == (
        "It passes the tests that can be shown, but not the hidden ones."
    )


def test_a_last_number_is_partial_credit_and_a_hashed_value_is_not_shown(graded):
    assert scores(graded[0]["half"]) == FULL | {"halves": 1, "auto": 0}
    feedback = graded[0]["half"]["marks"]["auto"]["feedback"]
    assert "40321" not in feedback and "is '-39679'." in feedback


def test_an_assertions_message_is_shown(graded):
    assert graded[0]["zeros"]["marks"]["vectors_ones"]["feedback"].splitlines() == [
        "`v` is [0., 0., 0.], expected 1.",
        "Use ones.",
        "`v` comes from vectors.ipynb, cell 3, line 1.",
    ]


def test_an_answer_in_a_locked_cell_earns_nothing_and_the_cell_is_named(graded):
    assert scores(graded[0]["in-locked"]) == FULL | {"auto": 0, "halves": 0}
    for student, lost, place in (
        ("in-locked", "auto", "cell 2, line 4"),
        ("in-test", "vectors_ones", "cell 4, line 1"),
    ):
        [note] = (one for one in graded[0][student]["notes"] if "A locked cell differs" in one)
        assert f"cost points in `{lost}`" in note and place in note
    assert not any("locked" in note for note in graded[0]["wrong"]["notes"])


def test_an_error_ends_its_cell(graded):
    assert scores(graded[0]["stub-above"])["vectors_ones"] == 0


def test_a_missing_notebook_costs_only_its_own_questions(graded):
    assert scores(graded[0]["one-notebook"]) == FULL | {"words_ones": 0}
    assert graded[0]["one-notebook"]["marks"]["words_ones"]["feedback"] == "words.ipynb was not handed in."


@pytest.mark.parametrize(
    ("name", "place"), [("explain", "where the starter has"), ("t", "in a new cell below")]
)
def test_a_manual_answer_and_a_task_wait_for_a_person(graded, name, place):
    written, blank = (graded[0][student]["marks"][name] for student in ("writer", "right"))
    assert written["status"] == "unmarked" and written["feedback"].startswith("Your answer was found")
    assert blank["feedback"].startswith(f"No answer was found. Write it {place}")


def test_submitted_gives_students_and_their_times(run_grader, graded, vectors):
    assert "absent" not in graded[0]
    (graded[1] / "policy.toml").write_text("[ps1]\ndeadline = 2026-02-02T22:00:00Z\n")
    run_grader("policy", "policy.toml", "--course", vectors[0], cwd=graded[1])
    lines = run_grader("scores", "ps1", cwd=graded[1]).stdout.splitlines()
    assert [line.split()[0] for line in lines if "late" in line.lower() and "Student" not in line] == [
        "right"
    ]


def test_the_kit_has_no_solution_hidden_test_or_mark_scheme(vectors):
    kit = vectors[1]
    files = [*kit.glob("*.ipynb"), *(kit / ".engine" / "course").glob("*.*")]
    everything = b"".join(file.read_bytes() for file in files)
    for secret in (b"np.ones", b"TWELVE", b"key.txt", b"40321", b"PROJECTIONS", b"AXES"):
        assert secret not in everything
    assert not (kit / "key.txt").exists()


def test_an_assignment_in_r_is_refused_and_spares_the_others(run_grader, vectors):
    done = run_grader("verify", "ps2", "--course", vectors[0], expect=None)
    assert done.returncode and "other.ipynb, cell 1: this notebook is in R" in done.stderr
