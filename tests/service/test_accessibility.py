"""axe finds nothing on any page: at desk size in light, and at phone size in dark."""

import sys
from pathlib import Path

import pytest

from grader.service import pages
from tests.downloads import zipped
from tests.servers import CLASS, PAGE, RIGHT, WRONG
from tests.service.browsers import press, refused

AXE = Path(sys.prefix, "node_modules/axe-core/axe.min.js")
BY_SIZE_OR_COLOR = ["color-contrast", "link-in-text-block", "scrollable-region-focusable"]
FIND = """async (runOnly) => {
    const { violations } = await axe.run({ runOnly: runOnly ?? undefined, resultTypes: ["violations"] });
    return violations.map(({ id, nodes }) => `${id}: ${nodes[0].html}: ${nodes[0].failureSummary}`);
}"""


@pytest.mark.skipif(not AXE.exists(), reason="axe-core is not installed; .ci/run does that")
def test_every_page(server, open_page):
    teacher, student = server.instructor, server.student()
    student.hand_in(RIGHT), student.hand_in(WRONG + "# a comment, a 'string' and 1.5\ntext = 'a'")
    teacher.read(
        f"{CLASS}/policy", "PATCH", json={"deadline": "2001-01-01 12:00 +00:00", "late": {"percent": 5}}
    )
    teacher.read(
        f"{CLASS}/students/{student.id}/override",
        "PUT",
        json={"exercise": "first", "score": 2, "reason": "r"},
    )
    download = zipped({"liida_1_11_sums.py": WRONG, "bergper_3_13_report.pdf": "%PDF"})
    teacher.finished(teacher.read(f"{CLASS}/downloads?force=true", "POST", content=download))
    teacher.finished(teacher.read(f"{CLASS}/similar", "POST"))
    found, checked = {}, set()

    def check(page):
        page.evaluate(AXE.read_text("utf-8"))
        for width, scheme, rules in ((1280, "light", None), (360, "dark", BY_SIZE_OR_COLOR)):
            page.set_viewport_size({"width": width, "height": 800})
            page.emulate_media(color_scheme=scheme)
            faults = page.evaluate(FIND, rules)
            if page.evaluate("document.documentElement.scrollWidth > innerWidth"):
                faults.append("It is wider than the window.")
            found.update(dict.fromkeys(faults, (page.url, scheme)))

    for user, routers in ((student, [*pages.PUBLIC, *pages.FOR_ALL]), (teacher, pages.FOR_STAFF)):
        page, plain = open_page(user, "/health"), user.signed_in()
        for route in (route for router in routers for route in router.routes if "GET" in route.methods):
            address = route.path.format_map(_Ids(assignment="sums", student=student.id))
            answer = plain.get(address)
            if answer.headers.get("content-type", "").startswith("text/html") and answer.text not in checked:
                checked.add(answer.text)
                page.goto(server.url + address)
                check(page)
    page.goto(f"{server.url}{PAGE}/policy")
    page.fill("[name=out_of]", "20")
    press(page, "Save")
    page.fill("[name=out_of]", "twenty")
    page.fill('[name="late.percent"]', "150")
    assert page.get_by_role("status").count() == 1
    refused(page, "Save", "out_of")
    assert (page.get_by_role("status").count(), page.get_by_role("alert").count()) == (0, 2)
    check(page)
    assert not found, "\n".join(f"{where}: {fault}" for fault, where in found.items())
    page.evaluate("document.querySelector('h1').style.color = 'var(--line)'")
    assert page.evaluate(FIND, BY_SIZE_OR_COLOR), "axe cannot fail"


class _Ids(dict):
    """Any other id leads to the page that says that there is no such thing."""

    def __missing__(self, name):
        return 10**6
