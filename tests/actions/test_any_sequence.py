"""Any sequence of steps, against a small model: nobody gets another's mark, reading changes nothing, undo restores."""

import tempfile
from dataclasses import dataclass, field
from pathlib import Path

from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, precondition, rule

from grader.actions import students
from grader.actions.decisions import choose_attempt, extend, override
from grader.actions.undoing import undo
from grader.gradebook.book import Gradebook
from grader.gradebook.storage.tables import metadata
from grader.reports.exports import export
from grader.reports.summary import summarize
from tests.books import UNREADABLE, Given, fill, grade_all, hand_in, pin, result, roster, set_policy

# Both sections count from 1, and two people share a name.
PEOPLE = {
    "a@x.edu": (1, "Kari Berg"),
    "b@x.edu": (2, "Ola Li"),
    "c@x.edu": (1, "Per Berg"),
    "d@x.edu": (2, "Kari Berg"),
}
SECTIONS = (("a@x.edu", "b@x.edu"), ("c@x.edu", "d@x.edu"))
DAYS = {"weak": 13, "pdf": 14, "strong": 16, "last": 17}
"""The day on which each version is handed in. The deadline is the 14th."""

people, sections = st.sampled_from(list(PEOPLE)), st.sampled_from(SECTIONS)


def raw_score(address, version):
    """No two people's are alike, so a mark that goes astray shows."""
    return 40 + list(PEOPLE).index(address) + {"weak": 0, "strong": 50, "last": 20}[version]


def outcome_of(handed_in):
    address, version = handed_in.origin.split("/")
    return UNREADABLE if version == "pdf" else result((raw_score(address, version) - 40) / 60)


@dataclass
class Model:
    """What the steps that stand come to."""

    known: set = field(default_factory=set)
    listed: set = field(default_factory=set)
    removed: set = field(default_factory=set)
    versions: dict = field(default_factory=dict)
    rules: dict = field(default_factory=lambda: {"attempt": "latest", "late.percent": 0})
    decided: dict = field(default_factory=dict)

    def apply(self, kind, *facts):
        if kind == "download":
            for address, version in facts[0].items():
                self.versions.setdefault(address, set()).add(version)
                self.known.add(address)
        elif kind in ("sheet", "roster"):
            self.known |= set(facts[0])
            self.listed |= set(facts[0])
            self.removed -= set(facts[0]) if kind == "roster" else set()
        elif kind == "policy":
            self.rules[facts[0]] = facts[1]
        elif kind == "remove":
            self.removed.add(facts[0])
        else:
            self.decided[kind, facts[0]] = facts[1]

    def attempts(self, address):
        return sorted(self.versions.get(address, ()), key=DAYS.get)

    def score(self, address):
        def after_penalty(version):
            is_late = DAYS[version] > 14 + self.decided.get(("extend", address), 0)
            return raw_score(address, version) * (100 - is_late * self.rules["late.percent"]) / 100

        graded = [version for version in self.attempts(address) if version != "pdf"]
        chosen = [version for version in graded if version == self.decided.get(("choose", address))]
        counting = chosen or (graded if self.rules["attempt"] == "best" else graded[-1:])
        return self.decided.get(("override", address), max(map(after_penalty, counting), default=None))

    def scores(self):
        has_row = self.listed | self.versions.keys() | {a for kind, a in self.decided if kind == "override"}
        return {address: self.score(address) for address in has_row & self.known - self.removed}


class Gradebooks(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self.folder = tempfile.TemporaryDirectory()
        self.book = Gradebook.open(Path(self.folder.name, "book.db"), create=True)
        pin(self.book)
        set_policy(self.book, "timezone = 'UTC'\n[pca]\ndeadline = 2026-09-14")
        self.steps = {}
        """By number: what the step did."""
        self.states = {1: self.state()}
        """By number: the gradebook after the step."""

    def teardown(self):
        self.book.close()
        self.folder.cleanup()

    def state(self):
        return self.book.students(), self.book.standings("pca")

    def standing_steps(self):
        undone = set()
        for number, (kind, *facts) in reversed(self.steps.items()):
            undone |= {facts[0]} if kind == "undo" and number not in undone else set()
        return [number for number in self.steps if number not in undone]

    def model(self):
        model = Model()
        for number in self.standing_steps():
            if self.steps[number][0] != "undo":
                model.apply(*self.steps[number])
        return model

    def took(self, outcome, *step):
        before = self.model().scores()
        if outcome.step:
            self.steps[outcome.step], self.states[outcome.step] = step, self.state()
        after = self.model().scores()
        moved = [
            (score, after.get(one)) for one, score in before.items() if score not in (None, after.get(one))
        ]
        said = [(move.before, move.after) for move in outcome.moves if move.before not in (None, move.after)]
        assert sorted(said, key=str) == sorted(((float(a), b and float(b)) for a, b in moved), key=str)

    def student(self, data):
        address = data.draw(st.sampled_from(sorted(self.model().scores())))
        return address, self.book.student(address)

    @rule(versions=st.dictionaries(people, st.sampled_from(list(DAYS)), min_size=1))
    def download(self, versions):
        batch = [
            hand_in(
                address,
                version,
                system="gradescope",
                name=PEOPLE[address][1],
                email=address,
                at=f"2026-09-{DAYS[version]} 12:00Z",
            )
            for address, version in versions.items()
        ]
        self.took(grade_all(self.book, batch, Given(outcome_of)).outcome, "download", versions)

    @rule(section=sections, as_roster=st.booleans())
    def sheet(self, section, as_roster):
        lines = ["ID,Name,Email,pca", *(f"{PEOPLE[one][0]},{PEOPLE[one][1]},{one}," for one in section)]
        if as_roster:
            self.took(roster(self.book, *lines), "roster", section)
            return
        filled = fill(self.book, *lines, insist=True)
        self.took(filled.outcome, "sheet", section)
        cells = [line.rpartition(",")[2] for line in filled.content.decode().splitlines()[1:]]
        assert [float(cell) if cell else None for cell in cells] == list(
            map(self.model().scores().get, section)
        )

    @rule(
        setting=st.sampled_from(
            [("attempt", "best"), ("attempt", "latest"), ("late.percent", 50), ("late.percent", 25)]
        )
    )
    def policy(self, setting):
        self.took(
            set_policy(self.book, "[pca]\n{} = {!r}".format(*setting), replace=False), "policy", *setting
        )

    @precondition(lambda self: self.model().scores())
    @rule(
        data=st.data(),
        kind=st.sampled_from(["override", "extend", "choose", "remove"]),
        amount=st.integers(1, 3),
    )
    def decide(self, data, kind, amount):
        (address, student), book = self.student(data), self.book
        attempts = self.model().attempts(address)
        if kind == "override":
            self.took(override(book, "pca", student, amount, "why"), kind, address, amount)
        elif kind == "extend":
            self.took(extend(book, "pca", student, f"+{amount}d"), kind, address, amount)
        elif kind == "remove":
            self.took(students.remove(book, student), kind, address)
        elif amount <= len(attempts) and attempts[amount - 1] != "pdf":
            self.took(choose_attempt(book, "pca", student, amount), kind, address, attempts[amount - 1])

    @precondition(lambda self: self.steps)
    @rule()
    def undo_the_last(self):
        last = max(self.steps)
        self.took(undo(self.book), "undo", last)
        assert self.state() == self.states[last - 1]

    @precondition(lambda self: self.steps)
    @rule(data=st.data())
    def undo_any(self, data):
        number = data.draw(st.sampled_from(self.standing_steps()))
        self.took(undo(self.book, number), "undo", number)

    @rule()
    def read(self):
        def rows():
            with self.book.reading() as connection:
                return {
                    name: connection.execute(table.select()).all() for name, table in metadata.tables.items()
                }

        before = rows()
        export(summarize(self.book, "pca").table, "csv")
        for student in self.book.students():
            self.book.history("pca", student), self.book.standings("pca", student=student)
        students.unmatched(self.book)
        assert rows() == before

    @invariant()
    def everyone_has_their_own_score(self):
        rows = self.book.standings("pca").rows
        assert {row.student.email: row.score for row in rows} == self.model().scores()
        assert all(row.student.name == PEOPLE[row.student.email][1] for row in rows)
        assert len(rows) == len(self.model().scores())


TestAnySequence = Gradebooks.TestCase
TestAnySequence.settings = settings(max_examples=25, stateful_step_count=20)
