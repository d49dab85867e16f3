"""What a student's page holds, what it must not, and how it is sent out."""

import csv
import io
import zipfile
from datetime import UTC, datetime

from babel.messages.extract import extract_from_file

from grader.actions.decisions import extend, override
from grader.actions.students import set_group
from grader.messages import Translator, message
from grader.reports.feedback import all_feedback, as_text
from grader.reports.mailing import MAIL_MERGE, MOODLE_ZIP, Mailing
from grader.reports.pages import TEMPLATES, Pages
from tests.books import FAULT, grade, hand_in, mark, result, roster, set_policy

PAGES = Pages()


def feedback_of(book, name):
    table = book.standings("pca", student=book.student(name), as_student_at=datetime.now(UTC))
    return next(all_feedback(book, table, table.rows))


def page_of(book, name="ada", pages=PAGES):
    return pages.render("feedback.html", feedback=feedback_of(book, name))


def with_marks(*marks, **more):
    return result().model_copy(update={"marks": marks, **more})


def sent(book):
    return dict(Mailing(book, "pca", PAGES).files())


def in_moodle_zip(book):
    with zipfile.ZipFile(io.BytesIO(sent(book)[MOODLE_ZIP])) as archive:
        return {name: archive.read(name).decode() for name in archive.namelist()}


def test_the_page_follows_the_policy_and_keeps_reasons_private(book):
    grade(book, hand_in(at="2026-09-16 12:00"), result(0.5, 0))
    set_policy(book, 'timezone = "UTC"\nout_of = 20\nlate.percent = 10\n[pca]\ndeadline = 2026-09-14')
    ada = book.student("ada")
    extend(book, "pca", ada, "+1d", "in hospital")
    override(book, "pca", ada, 4, "suspect", "reconstruct")
    page = page_of(book)
    assert '<p class="score">9 <span>/ 20</span>' in page
    assert "6 / 12" in page and "4 / 8" in page and page.count("has set these points") == 1
    assert "extended to 2026-09-15 23:59" in page and "12 h 1 min after" in page
    assert "takes 10% off the exercises&#39; total of 10." in page
    assert "hospital" not in page and "suspect" not in page

    override(book, "pca", ada, 15, "oral exam")
    page = page_of(book)
    assert '"score">15 ' in page and "has set the final score" in page and "penalty" not in page


def test_held_back_marks_and_digests_stay_out(book):
    hidden = mark(
        "covariance",
        0,
        feedback=(message("Fails hidden"),),
        answer_digest="d1935t",
        behaviors=("answers:d1935t",),
        repair="+d1935t",
        before_hidden=mark("covariance", 1),
    )
    grade(book, hand_in(), with_marks(hidden, mark("reconstruct", 1)))
    assert "Fails hidden" in page_of(book) and "d1935t" not in page_of(book)
    set_policy(book, "hold_hidden = true")
    for text in (page_of(book), *map(bytes.decode, sent(book).values())):
        assert "Fails hidden" not in text and "provisional" in text and "100" in text


def test_our_fault_is_no_zero_and_its_cause_is_not_shown(book):
    grade(book, hand_in(), FAULT.model_copy(update={"fault": "Traceback"}))
    assert "No score" in page_of(book) and "Traceback" not in page_of(book)
    (row,) = csv.DictReader(sent(book)[MAIL_MERGE].decode("utf-8-sig").splitlines())
    assert row["score"] == ""


def test_a_page_is_in_the_students_language(book, tmp_path):
    (tmp_path / "nb.po").write_text(
        'msgid "Feedback on {assignment}"\nmsgstr "Om {assignment}"\n\nmsgid "Advice"\nmsgstr "Hint"\n'
    )
    grade(book, hand_in(), with_marks(mark("covariance", 0.125, feedback=(message("Advice"),))))
    translate = Translator("nb", tmp_path)
    page = page_of(book, pages=Pages(translate))
    assert '<html lang="nb">' in page and "Om pca" in page and "Hint" in page and "7,5 / 60" in page
    assert "7,5 / 60\n    Hint" in as_text(feedback_of(book, "ada"), translate)
    found = extract_from_file("jinja2.ext:babel_extract", TEMPLATES / "result.html")
    assert {"Feedback on {assignment}", "Partly right", "Right"} <= {text for _, text, *_ in found}


def test_every_student_gets_a_file_of_their_own(book):
    names = ["Kari Nordmann", "kari nordmann", "../../x", "=1+1", "???", "李" * 200]
    for number, name in enumerate(names):
        grade(book, hand_in(str(number), system="canvas", name=name), result(number / 10))
    files = sent(book)
    rows = list(csv.DictReader(io.StringIO(files.pop(MAIL_MERGE).decode("utf-8-sig"))))
    assert len({name.casefold() for name in files}) == len(rows) == len(names)
    assert all("/" not in name and len(name.encode()) < 255 for name in files)
    assert all(f'"score">{row["score"]} '.encode() in files[row["file"]] for row in rows)
    assert "'=1+1" in [row["student"] for row in rows]


def test_moodle_finds_the_participant_in_each_name(book):
    grade(book, hand_in("70123", system="moodle", name="Kari_Ann Nordmann"), result(0.5))
    grade(book, hand_in("someone else"))
    ((name, page),) = in_moodle_zip(book).items()
    assert name.split("_", 4)[1:] == ["70123", "assignsubmission", "file", "pca-feedback.html"]
    assert '"score">70 ' in page


def test_a_pair_that_was_linked_by_hand_costs_nobody_their_page_in_moodle(book):
    for number, name in (("1", "Kari"), ("2", "Pia")):
        grade(book, hand_in(number, system="moodle", name=name))
    rows = (f"Participant {n},{name},{name}@x.edu,,20.00" for n, name in enumerate(["Kari", "Pia", "Per"], 1))
    roster(book, "Identifier,Full name,Email address,Grade,Maximum Grade", *rows, assignment="pca")
    set_group(book, "pca", "Pia", ["Per"])
    assert sorted(name.partition("_assign")[0] for name in in_moodle_zip(book)) == [
        "Kari_1",
        "Per_3",
        "Pia_2",
    ]
    assert Mailing(book, "pca", PAGES).left_out_lines() == []
    grade(book, hand_in("By Email"))
    assert ": By Email. Send" in Mailing(book, "pca", PAGES).left_out_lines()[0]


def test_a_moodle_group_whose_members_are_not_named_yet_keeps_its_page(book):
    for number, name in (("1", "Team 1"), ("2", "Team 2")):
        grade(book, hand_in(number, system="moodle", name=name))
    roster(book, "Name,Email", "Ada,ada@x.edu")
    set_group(book, "pca", "Team 1", ["Ada"])
    assert sorted(name.partition("_assign")[0] for name in in_moodle_zip(book)) == ["Team-1_1", "Team-2_2"]


def test_a_student_reads_their_lateness_in_days_as_the_instructor_does(book):
    grade(book, hand_in(at="2026-09-17 09:00"))
    set_policy(book, 'timezone = "UTC"\n[pca]\ndeadline = 2026-09-14')
    assert "It came 2 d 9 h 1 min after" in page_of(book)


def test_a_moodle_group_gets_one_page_with_nothing_personal(book):
    grade(book, hand_in("41", system="moodle", name="Gruppe 3"), result(0.5))
    sheet = "Identifier,Full name,Email address,Group,Grade,Maximum Grade\n" + "".join(
        f"Participant {number},{name},{name}@example.edu,Gruppe 3,,20\n"
        for number, name in ((7, "Kari"), (8, "Ola"))
    )
    roster(book, sheet, assignment="pca")
    assert '"score">70 ' in in_moodle_zip(book)["Gruppe-3_41_assignsubmission_file_pca-feedback.html"]

    override(book, "pca", book.student("Kari"), 11, "did less", "covariance")
    (page,) = in_moodle_zip(book).values()
    assert '"score">70 ' in page and "11 / 60" not in page and "Kari" not in page and "are not shown" in page
    assert b"11 / 60" in sent(book)["Kari_pca.html"]

    override(book, "pca", book.student("Ola"), 11, "did less", "covariance")
    (page,) = in_moodle_zip(book).values()
    assert '"score">51 ' in page and "are not shown" not in page
