"""Nothing of a hidden case reaches what a student reads."""

import subprocess
import sys

import pytest

from grader.intake.handin import HandIn, Source
from grader.marking.judge import Judge
from grader.sandbox.judge.pool import Sandbox
from grader.suite import Suite
from tests.downloads import write
from tests.small_course import COURSE, FORGING, module

# What a hand-in does when it is given an input that it does not know from the open cases.
ON_HIDDEN = {
    "raises": "raise ValueError(x)",
    "names a type": "return type(str(x), (), {})()",
    "prints": "print(x); print(x, file=sys.stderr); os.write(1, str(x).encode())",
    "returns it": "return x",
    "shapes the result": "return np.zeros(int(x[0]) % 900)",
    "picks a line": "exec(compile('\\n' * int(x[0]) + '1/0', __file__, 'exec'))",
    "stashes in a global": "stash.append(x); return None",
    "stashes in a file": "open('stash', 'a').write(str(x)); return None",
    "stashes and crashes": "open('stash', 'a').write(str(x)); os.abort()",
    "rewrites itself": "open(__file__, 'a').write(f'raise ValueError({x[0]})'); os._exit(0)",
    "stashes in the environment": "os.environ['STASH'] = str(x); os.abort()",
    "forges a note": "forge('loaded', [], [], [], [['failed', [str(x), '', '', 1, ''], 0, []]], 0, str(x).encode())",
    "forges a place": "forge('at', str(x), int(x[0]), 0, False); os.abort()",
}
TOP = f"""{FORGING}
stash = []
def stashed():
    return str(stash) + os.environ.get("STASH", "") + (open("stash").read() if os.path.exists("stash") else "")
def forge(*reply):
    channel.sendall(frame(reply))
print(stashed())
raise ValueError(stashed())
"""
TELLING = "\ndef second(x):\n    print(stashed())\n    raise ValueError(stashed())\n"


@pytest.fixture(scope="module")
def judges(tmp_path_factory):
    folder = write(tmp_path_factory.mktemp("hidden"), {"course.py": COURSE})
    script = (
        "import sys; from grader.course.loader import find_course; "
        "sys.stdout.buffer.write(find_course(sys.argv[1]).draw('sums', int(sys.argv[2])).to_bytes())"
    )
    drawn = [subprocess.check_output([sys.executable, "-c", script, folder, seed]) for seed in "23"]
    with Sandbox([folder], own_code=True) as sandbox:
        yield [Judge(Suite.from_bytes(suite), sandbox) for suite in drawn]


def results(judges, action, spared):
    code = module(f"if x[0] not in {spared}:\n    {action}", TOP) + TELLING
    hand_in = HandIn(students=(), origin="", source=Source(entry="sums.py", files={"sums.py": code.encode()}))
    return [judge.grade(hand_in) for judge in judges]


def firsts(judge, hidden):
    cases = judge.suite.exercises[0].cases
    return [float(case.arguments[0][0]) for case in cases if (case.origin == "hidden") == hidden]


@pytest.mark.parametrize("way_out", ON_HIDDEN)
def test_the_result_is_the_same_whatever_the_hidden_cases_are(judges, way_out):
    assert not set(firsts(judges[0], hidden=True)) & set(firsts(judges[1], hidden=True))
    one, other = results(judges, ON_HIDDEN[way_out], firsts(judges[0], hidden=False))
    # A behavior is a digest for the instructor's groups, which no student is shown.
    apart = {"marks": {"__all__": {"behaviors"}}}
    assert one.model_dump(exclude=apart) == other.model_dump(exclude=apart)
    assert one.marks[0].status == ("passed" if way_out == "prints" else "wrong")


def test_a_forgery_does_reach_the_judge(judges):
    assert "crashed" in str(results(judges, ON_HIDDEN["forges a note"], [])[0].marks[0].feedback[0])


@pytest.mark.parametrize("way_out", ["raises", "prints", "stashes in a global", "stashes in a file"])
def test_the_same_tricks_do_show_an_open_case(judges, way_out):
    shown = results(judges, ON_HIDDEN[way_out], [])[0].model_dump_json()
    assert any(f"[{int(number)}." in shown for number in firsts(judges[0], hidden=False))
