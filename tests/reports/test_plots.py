import re
from xml.etree import ElementTree

from hypothesis import given, settings
from hypothesis import strategies as st

from grader.marking.result import Picture
from grader.messages import Translator
from grader.reports import plots

VALUES = st.floats(-1e99, 1e99) | st.sampled_from([0, 1e-300, 1, 1 + 1e-15])


def drawn(**fields):
    return ElementTree.fromstring(
        plots.figure(Picture(title="<b>", **fields), translate=Translator()) or "<p/>"
    )


@settings(max_examples=60)
@given(
    st.sampled_from(["curve", "bars", "groups", "points"]),
    st.lists(st.tuples(VALUES, VALUES), min_size=1, max_size=30),
)
def test_any_answer_is_drawn_inside_the_picture(kind, pairs):
    theirs, expected = zip(*pairs * 2, strict=True)
    places = range(len(theirs))
    for svg in drawn(kind=kind, theirs=theirs, expected=expected, x=places, y=places).iter("svg"):
        most = max(map(float, svg.get("viewBox").split()))
        shapes = [path.get("d") for path in svg.iter("path")]
        shapes += [rect.get(name) for rect in svg.iter("rect") for name in ("x", "width")]
        assert all(0 <= float(number) <= most for number in re.split("[MHVh ]+", " ".join(shapes)) if number)


def test_a_larger_value_is_drawn_higher():
    lines = drawn(kind="curve", x=(1, 2), theirs=(4, 2), expected=(2, 1)).iter("polyline")
    expected, theirs = (
        [float(point.split(",")[1]) for point in line.get("points").split()] for line in lines
    )
    assert theirs[0] < theirs[1] == expected[0] < expected[1]


def test_groups_are_compared_whatever_their_names():
    figure = drawn(
        kind="groups", x=range(6), y=range(6), theirs=(7, 7, 7, 3, 3, 7), expected=(0, 0, 0, 1, 1, 1)
    )
    assert "in full color: 1" in "".join(figure.itertext())


def test_full_marks_have_a_bar_of_their_own():
    label = ElementTree.fromstring(plots.histogram([0, 0.21, 0.69, 0.7, 0.7], 0.7)).get("aria-label")
    assert label.endswith(": 1, 0, 0, 1, 0, 0, 0, 0, 0, 1, 2")


def test_results_that_would_look_alike_are_drawn_as_their_difference():
    figure = drawn(kind="bars", theirs=(100.1, 50.1), expected=(100, 50))
    widths = {
        kind: [float(r.get("width")) for r in figure.iter("rect") if r.get("class") == kind]
        for kind in ("theirs", "expected")
    }
    assert min(widths["theirs"]) > 100 * max(widths["expected"]) and "Yours − Expected" in "".join(
        figure.itertext()
    )
    for kind, theirs in (("bars", (1, 2)), ("curve", (1, 2)), ("points", (1, 2.001)), ("groups", (7, 3))):
        assert not list(drawn(kind=kind, theirs=theirs, expected=(1, 2), x=(0, 1), y=(0, 1)))
