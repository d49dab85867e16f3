"""A generated starter names each variable, and is no answer, whatever the kinds of question."""

import json

COURSE = """
from grader.course import Answer, Assignment, Course, Exercise, Test

class Box:
    def size(self):
        return 2

def unit():
    return 1

def reach(work):
    return work.span[1]

questions = [
    Exercise(Box, 1, "A box.", probe=lambda work: (work.Box().size(), work.unit())),
    Answer("squares", 2, "Three.", tests=[Test("len(squares)", 3), Test("squares[2]", 9, hidden=True)]),
    Answer("secret", 1, "One.", tests=[Test("secret + 1", 8, hidden=True)]),
    Answer("words", 1, "Two.", 2, probe="len(words.split())"),
    Answer("span", 1, "A pair.", 5, probe=reach),
    Answer("filled", 2, "A list.", tests=[Test("bool(filled)", True), Test("str(filled)", "[1]")]),
    Answer("part", 1, "Set `low`.", tests=[Test("low - unit()", 3)]),
]
course = Course([Assignment("hw", "Kinds", questions, supplied=[unit])])
"""
RIGHT = """
class Box:
    def size(self): return 2
def unit(): return 1
squares, secret, words, span, filled, low = [1, 4, 9], 7, "a b", (0, 5), [1], 4
"""


def test_only_an_answer_displaces_a_score(run_grader, tmp_path):
    def run(*command):
        return run_grader(*command, "--course", tmp_path, cwd=tmp_path).stdout.splitlines()

    (tmp_path / "course.py").write_text(COURSE)
    run("kit", "hw", "kit")
    starter = "NAME = 'Ola'\n" + (tmp_path / "kit" / "hw.py").read_text()
    stubs = [line.split()[0] for line in starter.splitlines() if line.endswith(" = ...")]
    assert stubs == ["squares", "secret", "words", "span", "filled"]

    later = {
        "named": starter,
        "deleted": starter.replace("squares = ...", ""),
        "wrong": starter.replace("squares = ...", "squares = [1]"),
        "secretly-wrong": starter.replace("secret = ...", "secret = 0"),
        "above": "squares = [1, 4, 9]\n" + starter,
    }
    (tmp_path / "class").mkdir()
    for hand_ins in (dict.fromkeys(later, RIGHT), later):
        for student, code in hand_ins.items():
            (tmp_path / "class" / f"{student}.py").write_text(code)
        graded = {
            one["student"]: one for one in map(json.loads, run("grade", "hw", "class", "--force", "--json"))
        }
    assert graded["named"]["exercises"][1]["feedback"] == "`squares` is not written yet."
    scores = {one["student"]: one["score"] for one in map(json.loads, run("scores", "hw", "--json"))}
    # `filled = ...` passes one of its tests.
    assert scores == {"named": 9, "deleted": 9, "wrong": 1, "secretly-wrong": 1, "above": 3}
