"""Naming a group of wrong answers in the browser, and what its students then see."""

import re

from tests.servers import PAGE, RIGHT, words

MISTAKES = f"{PAGE}/mistakes"
SLIP = RIGHT.replace("return 2 * x", "return 2 * x[:-1]")


def test_a_group_is_named_once_and_its_repair_reaches_no_student(server):
    first, later, teacher = server.student("First"), server.student("Later"), server.instructor.signed_in()
    receipt = first.hand_in(SLIP)
    assert receipt["feedback"]["exercises"][1]["place"]["line"] == SLIP.count("\n")
    groups = teacher.get(MISTAKES).text.split('<li id="group-')
    (own,) = (group for group in groups[1:] if f'/students/{first.id}"' in group)
    assert "+    return 2 * x" in own
    action = f"{MISTAKES}/{re.match('[0-9a-f]+', own)[0]}"
    assert f'action="{action}"' not in server.assistant().signed_in().get(MISTAKES).text

    refused = teacher.submit(MISTAKES, action, {"name": "<b>short</b>", "share": "150"})
    assert "from 0 to 100%" in words(refused)
    teacher.submit(MISTAKES, action, {"name": "<b>short</b>", "advice": "Keep the last one.", "share": "40%"})
    receipt = later.hand_in(f"{SLIP}# Mine.\n")
    assert receipt["feedback"]["score"] == 7
    page = later.signed_in().get("/assignments/sums")
    assert "“<b>short</b>”. Keep the last one." in words(page) and "<b>short" not in page.text
    assert not any(text in page.text + str(receipt) for text in ("+    return", "repair", "behavior"))

    left_open = teacher.fields(MISTAKES, action)
    teacher.submit(MISTAKES, action, {"share": "60"})
    teacher.submit(MISTAKES, action, {"advice": "Keep them all.", "seen": ""}, form=left_open)
    assert later.read("/api/assignments/sums")["score"] == 8

    teacher.submit(MISTAKES, f"{action}/remove")
    assert later.read("/api/assignments/sums")["score"] == 5
