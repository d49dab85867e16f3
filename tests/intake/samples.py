"""A small assignment, and short ways to hand it in."""

from grader.intake.collect import Wanted, collect, read_upload
from tests.downloads import zipped

PCA = Wanted(
    "pca",
    frozenset({"center", "covariance", "project"}),
    frozenset({"assign", "inertia", "lloyd", "center"}),
    frozenset({"generator"}),
)
RIGHT = "".join(f"def {name}(x):\n    return 'right', x\n\n\n" for name in sorted(PCA.functions))
WRONG = RIGHT.replace("'right', x", "'wrong', -x")
STARTER = "def generator(seed):\n    return seed\n\n\n" + "".join(
    f'def {name}(\n    x: int,\n) -> int:\n    """Returns:\n\nit."""\n'
    "    # To do:\n    raise NotImplementedError\n"
    for name in sorted(PCA.functions)
)


def upload(files):
    return read_upload("work.zip", zipped(files), PCA, ())


def verdict(hand_in):
    if hand_in.problem:
        assert hand_in.source is None
        return "unreadable"
    code = hand_in.source.files[hand_in.source.entry]
    return "right" if b"'right'" in code else "wrong" if b"'wrong'" in code else "starter"


def verdicts(*paths, student=None):
    batch = collect(paths, PCA, student)
    found = [(hand_in.students[0].name, verdict(hand_in)) for hand_in in batch]
    assert len(found) == len(batch)
    return found
