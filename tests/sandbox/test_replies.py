"""Whatever a child sends is a mark against the hand-in, and never a fault of the grader."""

import json
import struct
import sys

import msgpack
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra import numpy as npst

from grader.course.loader import find_course
from grader.intake.handin import Source
from grader.marking.explaining import Setting
from grader.marking.marks import mark_exercise
from grader.marking.result import Mark
from grader.marking.wording import Places
from grader.messages import Translator
from grader.sandbox.judge.replies import CRASH, Answered, Reply, Stopped, parse
from grader.values import Opaque, count, encode, to_plain
from tests.small_course import FORGING, feedback, lay_out, losses, module, records

arrays = npst.arrays(
    st.sampled_from(["?", "i8", "f8", "c16"]),
    npst.array_shapes(min_dims=0, max_dims=4, min_side=0, max_side=3),
)
forged_arrays = st.builds(
    lambda dtype, shape, body: msgpack.ExtType(
        1, struct.pack(f"<II{len(shape)}Q", dtype, len(shape), *shape) + body
    ),
    st.integers(0, 4),
    st.lists(st.sampled_from([0, 1, 2, 1000, 2**31, 2**63, 2**64 - 1]), max_size=9),
    st.sampled_from([b"", b"\2", b"\xff" * 8, b"\xff" * 16]),
)
numbers = st.one_of(st.none(), st.booleans(), st.integers(-(2**63), 2**64 - 1), st.floats(), arrays)
others = st.one_of(st.text(), st.binary(), st.builds(Opaque, st.text()), st.just(msgpack.Timestamp(0)))
anything = st.recursive(numbers | others | forged_arrays | st.just({}), st.lists, max_leaves=8)
raised = st.tuples(
    st.text(), st.text(), st.sampled_from(["a.py", "a.ipynb", ""]), st.integers(0, 9), st.text()
)
messages = st.one_of(
    st.tuples(st.just("answered"), st.tuples(raised | st.tuples(anything)), st.binary(), st.booleans()),
    st.builds(
        lambda kind, fields: [kind, *fields],
        st.sampled_from(["ready", "at", "loaded", "flooded", "answered", "stopped"]),
        st.lists(anything, max_size=5),
    ),
).map(encode)


@settings(max_examples=150)
@given(messages | st.binary(), st.lists(st.tuples(st.integers(0, 200), st.binary(max_size=2)), max_size=2))
def test_any_bytes_are_a_reply_or_a_crash(data, damage):
    for place, replacement in damage:
        data = data[:place] + replacement + data[place + 1 :]
    assert isinstance(parse(data, [1000]), Reply)


def test_a_sound_reply_is_read_and_a_miscounted_one_is_not():
    data = encode(["answered", [[1.5]], b"", False])
    assert parse(data, [10]) == Answered([1.5], b"", False)
    assert parse(data, [10, 10]) == CRASH


def _each_array(change):
    def apply(value):
        return (
            [apply(part) for part in value] if isinstance(value, (list, tuple)) else change(np.asarray(value))
        )

    return apply


CHANGES = [
    *(np.transpose, np.ravel, np.flip, np.sum, np.negative, np.isnan, np.ndarray.tolist, np.zeros_like),
    *(lambda a: a, lambda a: a[None], lambda a: a.ravel()[:0], lambda a: a[..., None][..., :0]),
    *(lambda a: a * 1j, lambda a: a + 0j, lambda a: a * 1e-320, lambda a: np.sign(a) * 1.7e308),
    *(lambda a: np.full(a.shape, -(2**63)), lambda a: np.atleast_1d(a)[:1]),
]
# Only results that are near the right one reach the detectors, the figures and the digest.
distortions = st.one_of(
    st.floats().map(lambda factor: _each_array(lambda a: a * factor)),
    st.floats().map(lambda number: _each_array(lambda a: np.full(a.shape, number))),
    st.sampled_from(CHANGES).map(_each_array),
    anything.map(lambda junk: lambda right: junk),
    anything.map(
        lambda junk: lambda right: [*right[:-1], junk] if isinstance(right, (list, tuple)) else [right, junk]
    ),
)
SETTING = Setting(Places(Source(entry="a.py", files={"a.py": b"\xff", "a.ipynb": b"# %% cell 1\n"})), None, 1)


@pytest.mark.parametrize("assignment", ["pca", "clustering", "reduction"])
def test_any_result_gets_a_mark_that_can_be_stored_and_shown(assignment):
    exercises = find_course().practice(assignment).exercises

    @settings(max_examples=60)
    @given(st.sampled_from(exercises), st.lists(distortions | raised, min_size=1, max_size=2))
    def check(exercise, ways):
        sent = []
        for index, case in enumerate(exercise.cases):
            way = ways[index % len(ways)]
            right = exercise.compare.right_result(case.expected)
            with np.errstate(all="ignore"):
                result = way if isinstance(way, tuple) else [way(right)]
            sent.append(result)
        data = msgpack.packb(["answered", sent, b"", False], default=_packable)
        reply = parse(data, [1000 + 4 * count(case.expected) for case in exercise.cases])
        outcomes = [reply] * len(sent) if isinstance(reply, Stopped) else reply.outcomes
        mark = mark_exercise(exercise, dict(enumerate(outcomes)), {}, SETTING)
        assert 0 <= mark.score <= exercise.points
        stored = Mark.model_validate(json.loads(json.dumps(mark.model_dump())))
        assert all(Translator("tr")(line).encode() for line in stored.feedback)

    check()


def _packable(value):
    return msgpack.unpackb(encode(to_plain(value)))


FORGERIES = {
    "noise": "channel.sendall(os.urandom(1 << 20))",
    "endless stream": "channel.sendall(b'\\x7f\\xff\\xff\\xff')\nwhile True: channel.sendall(bytes(1 << 20))",
    "trickle": "channel.sendall(b'\\0\\0\\xff\\0')\nwhile True: channel.send(b'0'); time.sleep(0.01)",
    "ready again": "channel.sendall(frame(['ready']))",
    "endless refunds": "while True: channel.sendall(frame(['flooded', 10**7]))",
    "hangs up and lives": "channel.close(); time.sleep(9999)",
    "claims a full disk": "raise OSError(28, 'No space left on device')",
    "kills itself": "os.kill(os.getpid(), 9)",
    "ends its main thread": (
        "import ctypes, threading\n"
        "threading.Thread(target=time.sleep, args=[9999]).start()\n"
        "ctypes.CDLL(None).syscall(60 if os.uname().machine == 'x86_64' else 93, 0)"
    ),
}


@pytest.mark.skipif(sys.platform != "linux", reason="confinement needs Linux")
def test_no_forgery_turns_a_zero_into_our_fault(run_grader, tmp_path):
    modules = {name: module(action, FORGING) for name, action in FORGERIES.items()}
    modules["endless places"] = module(
        top=FORGING + "while True: channel.sendall(frame(['at', '', 1, 0, False]))"
    )
    graded = records(run_grader(*lay_out(tmp_path, modules), "--time-limit", 0.3))
    assert {name: graded[name]["score"] for name in FORGERIES} == dict.fromkeys(FORGERIES, 5)
    assert [name for name in FORGERIES if graded[name]["notes"]] == []
    for name in ("trickle", "ends its main thread"):
        assert losses(graded[name]) == {"first": "timeout"}, feedback(graded[name])
    assert "could not be imported" in feedback(graded["endless places"])
