"""A gradebook that fa79ed5 wrote says today what it said then. See README.md."""

import json
import re
from typing import NamedTuple

import pytest

from grader.gradebook.scoring.standing import FLAG_TEXT
from tests.books import empty_postgres
from tests.downloads import write
from tests.released.using import COURSE, RELEASE, printed, restore_postgres, restore_sqlite, serving

NEW_FLAG = "apart_from_group"


class Released(NamedTuple):
    db: str
    tokens: dict
    answers: list

    def recorded(self, field):
        found = [line for line in self.answers if field in line]
        assert found
        return found


@pytest.fixture(params=["sqlite", "postgres"])
def released(request, tmp_path):
    kind = request.param
    if kind == "sqlite":
        db = restore_sqlite(tmp_path)
    else:
        db = restore_postgres(empty_postgres(request.getfixturevalue("postgres")))
    tokens = json.loads((RELEASE / f"{kind}-tokens.json").read_bytes())
    answers = (RELEASE / f"{kind}-answers.jsonl").read_bytes().splitlines()
    return Released(db, tokens, list(map(json.loads, answers)))


def differences(then, now, place):
    """Where a value of then is another now. A record may have gained fields, and a flag that is new since."""
    if place.endswith(".flags") and isinstance(now, list):
        now = [flag for flag in now if flag != NEW_FLAG]
    elif place.endswith(".flags"):
        now = now.replace(f"; {FLAG_TEXT[NEW_FLAG]}", "")
    if isinstance(then, dict) and isinstance(now, dict):
        for name, value in then.items():
            if name in now:
                yield from differences(value, now[name], f"{place}.{name}")
            else:
                yield f"{place}.{name} is gone"
    elif isinstance(then, list) and isinstance(now, list) and len(then) == len(now):
        for number, pair in enumerate(zip(then, now, strict=True)):
            yield from differences(*pair, f"{place}[{number}]")
    elif then != now:
        yield f"{place} was {then!r}, and is {now!r}"


def lost_entries(then, now, place):
    """A history may have gained entries, and keeps the old ones in their order."""
    remaining = iter(now)
    for entry in then:
        if not any(not list(differences(entry, candidate, place)) for candidate in remaining):
            yield f"{place} lacks {entry}, or has it out of order"
            return


def lost_sources(then, now, place):
    """The wording around the code is free to change."""
    for name, code in re.findall(r"(?ms)^──── (.*?)\n(.*?)(?=^──── |\Z)", then):
        if name not in now or code not in now:
            yield f"{place} lacks the code of {name}"


def assert_none(problems):
    assert not problems, "\n".join(problems)


def test_the_commands_print_what_they_did(released):
    problems = []
    for line in released.recorded("command"):
        command = line["command"]
        compare = (
            lost_entries if "history" in command else lost_sources if "--source" in command else differences
        )
        problems += compare(line["printed"], printed(released.db, command), " ".join(command))
    assert_none(problems)


def test_a_stored_plot_is_still_drawn(released, tmp_path):
    printed(released.db, ["feedback", "regression", "--output", str(tmp_path / "pages")])
    pages = {page.name: page.read_text("utf-8") for page in (tmp_path / "pages").glob("*.html")}
    (page,) = (text for name, text in pages.items() if "Åse" in name)
    assert "<svg" in page and "Three predictions" in page and "The intercept is left out." in page


def test_the_service_goes_on_where_it_stopped(released, tmp_path):
    # By this course, right answers would be wrong: only the stored suites give the marks below.
    text = (COURSE / "course.py").read_text("utf-8")
    edited = text.replace("slope * x + intercept", "slope * x - intercept").replace("argmax", "argmin")
    course = write(tmp_path / "edited", {"course.py": edited})
    with serving(released.db, course, tmp_path, released.tokens) as service:
        (line,) = released.recorded("waiting")
        feedback = service.graded("tor", line["waiting"])["feedback"]
        assert_none([*differences(marks(line["feedback"]), marks(feedback), "the waiting upload")])

        problems = []
        for line in released.recorded("path"):
            then = line["answer"] if "answer" in line else bytes.fromhex(line["bytes"])
            problems += differences(then, service.ask(line["who"], line["path"]), line["path"])
        assert_none(problems)

        def page_with(cookie):
            headers = {"Cookie": f"{service.cookie}={cookie}"}
            return service.client.get("/assignments/regression", headers=headers).text

        assert "Løsning.ipynb" in page_with(released.tokens["session"])
        assert "Løsning.ipynb" not in page_with("unknown")
        revoked = {"Authorization": f"Bearer {released.tokens['revoked']}"}
        assert service.client.get("/api/me", headers=revoked).status_code == 401

        feedback = service.hand_in("tor", "regression", "regression.py", THROUGH_THE_ORIGIN)["feedback"]
        assert marks(feedback) == {
            "fit_line": {"score": 8, "mistake": "through-the-origin"},
            "residual_variance": {"score": 6, "mistake": None},
            "predict": {"score": 4, "mistake": None},
        }


THROUGH_THE_ORIGIN = """\
def fit_line(x, y):
    return sum(x * y) / sum(x * x), 0

def residual_variance(x, y):
    slope, intercept = fit_line(x, y)
    return sum((y - predict(slope, intercept, x)) ** 2) / (len(y) - 2)

def predict(slope, intercept, x):
    return slope * x + intercept
"""


def marks(feedback):
    """Without the wording, which for a new hand-in is today's."""
    return {one["name"]: {"score": one["score"], "mistake": one["mistake"]} for one in feedback["exercises"]}


def test_old_downloads_add_no_attempt_and_a_regrade_lowers_no_score(released, run_grader):
    (then,) = (line["printed"] for line in released.answers if line.get("command") == ["scores", "--json"])
    places = ["--db", released.db, "--course", COURSE]
    downloads = [
        ("regression", "canvas-1.zip"),
        ("regression", "late.zip"),
        ("shapes", "gradescope.zip"),
        ("shapes", "moodle-1.zip"),
    ]
    for assignment, name in downloads:
        run_grader("grade", assignment, RELEASE / "downloads" / name, *places)
    assert_none([*differences(then, printed(released.db, ["scores", "--json"]), "scores after grading")])

    for assignment in ("regression", "shapes"):
        run_grader("regrade", assignment, *places)
    # This student's own function is right, and fa79ed5 charged it for the wrong `fit_line` that it calls.
    assert [*differences(then, printed(released.db, ["scores", "--json"]), "scores")] == [
        "scores[9].score was 4.0, and is 10.0",
        "scores[9].raw_score was 2.0, and is 5.0",
        "scores[9].exercises.residual_variance was 0.0, and is 6.0",
    ]
