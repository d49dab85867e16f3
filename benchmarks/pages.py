"""Times the web service's pages, forms and API for small and large classes, and prints a table."""

import itertools
import time
from contextlib import contextmanager
from statistics import median
from urllib.parse import parse_qsl, urlsplit

from benchmarks import quiz
from benchmarks.gradebooks import TEACHER, persons, roster, student_with_attempts, term_gradebook
from benchmarks.serving import Visitor, serving
from benchmarks.systems import write_sheet
from benchmarks.timing import GRADER, JOBS, SUBMISSIONS, print_row, table_of, timed
from grader.actions import decisions, hand_marking
from grader.gradebook.book import Gradebook
from grader.gradebook.scoring.hand_marks import HandMark
from grader.gradebook.storage import tokens
from grader.reports.groups import worth_listing
from grader.reports.marking import piles

PCA = "/class/assignments/pca"
QUIZ = f"/class/assignments/{quiz.ASSIGNMENT}"


def seconds_of(request, *arguments, **options):
    start = time.perf_counter()
    request(*arguments, **options)
    return time.perf_counter() - start


class Service:
    """A running service, with an instructor who prints a row for each thing that they do."""

    def __init__(self, book, port, size):
        self.book, self.port, self.size = book, port, size
        self.staff = self.sign_in(TEACHER)

    def sign_in(self, who):
        return Visitor(self.port, tokens.issue(self.book, [who])[0])

    @contextmanager
    def row(self, title):
        start = time.perf_counter()
        yield
        print_row(f"{title}, {self.size}", time.perf_counter() - start)

    def form(self, title, page, action, typed, file=None):
        """The time is from sending it until the page that it leads to has come. Returns that page's address."""
        fields = self.staff.hidden_fields(page, action) | typed
        with self.row(f"form: {title}"):
            return self.staff.submit(page, action, fields, file)

    def step(self, title, page, action, typed, file=None):
        """A form that must change the gradebook."""
        before = self.book.last_step()
        self.form(title, page, action, typed, file)
        assert self.book.last_step() > before, f"{title} changed nothing"

    def call(self, title, method, address, **options):
        with self.row(f"API: {title}"):
            return self.staff.request(method, f"/api{address}", **options)

    def job(self, title, address, **options):
        with self.row(f"API: {title}, until it is done"):
            job = self.staff.post(f"/api{address}", **options).json()
            while job["state"] == "running":
                time.sleep(0.1)
                job = self.staff.get(f"/api/class/jobs/{job['id']}").json()
            assert job["state"] == "done", job["outcome"]


@contextmanager
def running(db, size, *options):
    with serving(db, "--jobs", str(JOBS), *options) as port, Gradebook.open(db) as book:
        yield Service(book, port, size)


def term(scratch, sizes):
    """The pages, forms and API of a gradebook with three assignments."""
    for size in sizes:
        with running(term_gradebook(scratch / f"{size}.db", size), size) as service:
            student = student_with_attempts(service.book)
            with service.row("the first overview after a start"):
                service.staff.page("/class")
            _pages(service, student)
            _forms(service, student, scratch)
            _api(service, student, scratch)
            _handing_in(service, student, scratch)


def _pages(service, student):
    own, scores = service.sign_in(student), itertools.count(1)
    tabs = ["report", "mistakes", "similar", "policy", "grading", "exports", f"students/{student.id}"]
    others = ["scores", "students", f"students/{student.id}", "unmatched", "history"]
    staff = [PCA, f"{PCA}?sort=-score&show=late", f"{PCA}?q=berg", *(f"{PCA}/{tab}" for tab in tabs)]
    staff += ["/class", *(f"/class/{other}" for other in others)]
    for visitor, address in [*((service.staff, one) for one in staff), (own, "/"), (own, "/assignments/pca")]:
        changed, again = [], []
        for _ in range(3):
            decisions.override(service.book, "pca", student, next(scores), "to time the pages")
            changed.append(seconds_of(visitor.page, address))
            again.append(seconds_of(visitor.page, address))
        print_row(
            f"`{address}` after a change, {service.size}", median(changed), f"{median(again):.2g} s again"
        )


def _forms(service, student, scratch):
    work, person = f"{PCA}/students/{student.id}", f"/class/students/{student.id}"
    service.step("extend", work, f"{work}/extension", {"until": "+2d", "reason": "ill"})
    service.step("override", work, f"{work}/override?exercise=", {"score": "77", "reason": "a typo"})
    service.step("choose an attempt", work, f"{work}/counting", {"number": "1"})
    service.step("extra time", person, f"{person}/extra-time", {"time": "2d"})

    policy = f"{PCA}/policy"
    edited = dict(parse_qsl(service.staff.hidden_fields(policy, policy)["shown"])) | {
        "points.covariance": "12"
    }
    service.form("preview a policy", policy, policy, edited | {"preview": "1"})
    service.step("change the policy", policy, policy, edited)
    service.step("undo it", "/class/history", f"/class/steps/{service.book.last_step()}/undo", {})

    first = f"{PCA}/mistakes/{worth_listing(service.book.standings('pca'))[0].id}"
    service.step("name a mistake", f"{PCA}/mistakes", first, {"name": "a slip", "share": "50", "force": "1"})
    service.step("take the name back", f"{PCA}/mistakes", f"{first}/remove", {})

    (scratch / "roster.csv").write_text(roster(service.size + 5), encoding="utf-8")
    service.step("a roster with five more", "/class/students", "/class/roster", {}, scratch / "roster.csv")
    service.form("issue everyone's link", "/class/students", "/class/links", {})
    sheet = write_sheet(scratch / "sheet.csv", "Canvas", persons(service.size))
    service.step("fill a Canvas sheet", f"{PCA}/exports", f"{PCA}/sheet", {}, sheet)


def _api(service, student, scratch):
    work = f"{PCA}/students/{student.id}"
    for address in ("scores", "report", "export", "export?format=xlsx", "feedback"):
        service.call(f"`{address}`", "GET", f"{PCA}/{address}")
    service.call("the students", "GET", "/class/students")
    service.call("the history", "GET", "/class/steps")
    service.call("a student's work", "GET", work)
    service.call("extend", "PUT", f"{work}/extension", json={"until": "+4d"})
    service.call("override", "PUT", f"{work}/override", json={"score": 78, "reason": "a typo"})
    service.call("choose an attempt", "PUT", f"{work}/counting", json={"number": 2})
    service.call("preview a policy", "POST", f"{PCA}/policy/preview", json={"points": {"covariance": 13}})
    service.call("change the policy", "PATCH", f"{PCA}/policy", json={"points": {"covariance": 13}})
    service.call("undo it", "POST", f"/class/steps/{service.book.last_step()}/undo")
    service.call(
        "a roster with five more", "POST", "/class/roster", content=roster(service.size + 10).encode()
    )
    service.call("replace everyone's link", "POST", "/class/links?replace=true")
    service.call("fill a Canvas sheet", "POST", f"{PCA}/sheet", content=(scratch / "sheet.csv").read_bytes())
    service.job("compare code, where all are copies of a few", f"{PCA}/similar")


def _handing_in(service, student, scratch):
    [token] = tokens.issue(service.book, [student])
    with service.row("API: a student's kit"):
        Visitor(service.port, token).get("/api/assignments/pca/kit")
    link, file = f"http://127.0.0.1:{service.port}/sign-in#{token}", SUBMISSIONS / "pca" / "ada" / "pca.py"
    with service.row("`grader submit`, until the feedback"):
        timed(GRADER, "submit", file, "--yes", GRADER_LINK=link, XDG_CONFIG_HOME=str(scratch))


def marking(scratch, sizes):
    """Grading a download, marking by hand and regrading, on a tiny function and a written answer."""
    course = quiz.write_course(scratch / "course")
    for size in sizes:
        with running(scratch / f"{size}.db", size, "--course", course) as service:
            download = quiz.write_download(scratch / f"{size}.zip", size)
            service.job("grade a download", f"{QUIZ}/downloads", content=download.read_bytes())
            _marking_by_hand(service)
            service.job("regrade", f"{QUIZ}/regrades")


def _marking_by_hand(service):
    """Halfway through the class."""
    book, question = service.book, f"{QUIZ}/marking/{quiz.QUESTION}"
    answers = list(piles(book.standings(quiz.ASSIGNMENT))[quiz.QUESTION])
    for answer in answers[: service.size // 2]:
        given = HandMark([], 2, "Give an example too.")
        hand_marking.mark(book, quiz.ASSIGNMENT, quiz.QUESTION, answer, given, who=TEACHER)
    for address in (f"{QUIZ}/marking", question):
        with service.row(f"`{address}`"):
            service.staff.page(address)
    answer = service.form("take the first answer", question, f"{question}/next", {})
    for title in ("mark it, and get the next", "mark that too"):
        answer = service.form(title, answer, urlsplit(answer).path, {"as": "full"})
    service.step("add to the rubric", question, f"{question}/rubric", {"text-": "is vague", "points-": "-1"})
    service.step("release the marks", f"{QUIZ}/marking", f"{QUIZ}/release", {})


main = table_of([term, marking], __doc__)

if __name__ == "__main__":
    main()
