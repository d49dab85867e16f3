"""The pages' scripts in an ordinary Firefox, which Playwright cannot drive."""

import pytest
from marionette_driver import By
from marionette_driver.marionette import Marionette

from tests.downloads import write
from tests.servers import PAGE, RIGHT, WRONG, eventually
from tests.service.browsers import program


@pytest.fixture
def firefox(tmp_path):
    options = {"headless": True, "port": 0, "workspace": str(tmp_path), "gecko_log": str(tmp_path / "log")}
    browser = Marionette(bin=program("firefox-esr", "firefox"), **options)
    try:
        browser.start_session()
        browser.timeout.implicit = 30
        yield browser
    finally:
        browser.cleanup()


def test_a_student_hands_in_and_staff_search_override_and_step(server, firefox, tmp_path):
    def find(selector):
        return firefox.find_element(By.CSS_SELECTOR, selector)

    def shows(selector, text):
        script = "return [...document.querySelectorAll(arguments[0])].map(one => one.innerText).join('|')"
        eventually(lambda: text in (firefox.execute_script(script, [selector]) or ""), 60)

    def sign_in(user):
        firefox.navigate(user.link)
        firefox.refresh()
        find("main button").click()
        shows("h1", "Assignments")

    write(tmp_path, {"empty/sums.py": "# soon", "sums.py": WRONG})
    server.student("Quist Bo").hand_in(RIGHT)
    sign_in(server.student("Quist Åse"))
    firefox.navigate(f"{server.url}/assignments/sums")
    for file, selector, text in (
        ("empty/sums.py", ".refusal", "Not received"),
        ("sums.py", ".standing", "5 / 10"),
    ):
        find("[type=file]").send_keys(str(tmp_path / file))
        find(".drop button").click()
        shows(selector, text)

    sign_in(server.instructor)
    firefox.navigate(server.url + PAGE)
    find("[type=search]").send_keys("quist")
    find('tbody th a[href$="q=quist"]').click()
    find("#mark-first .jump").click()
    shows(".line.chosen", "return x * x")
    find("#mark-first .actions summary").click()
    find("#mark-first [name=score]").send_keys("2,5")
    find("#mark-first [name=reason]").send_keys("j and k are only letters here")
    find("#mark-first button").click()
    shows(".moves td", "5|7.5|+2.5")
    find("body").send_keys("j")
    shows("h1", "Quist Bo")
