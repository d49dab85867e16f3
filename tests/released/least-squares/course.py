from pathlib import Path

import numpy as np
from hypothesis import strategies as st

from grader.course import Assignment, Close, Course, Edge, Exercise, Mistake, Table, parts, require


def fit_line(x, y):
    slope = ((x - x.mean()) * (y - y.mean())).sum() / ((x - x.mean()) ** 2).sum()
    return slope, y.mean() - slope * x.mean()


def residual_variance(x, y):
    slope, intercept = fit_line(x, y)
    return ((y - slope * x - intercept) ** 2).sum() / (len(x) - 2)


def predict(slope, intercept, x):
    return slope * np.array(x) + intercept


def points(rng):
    x = rng.uniform(-5, 10, rng.integers(4, 25)).round(1)
    require(x.std() > 1)  # With x nearly constant, right formulas disagree.
    return x, (rng.normal(0, 3) * x + rng.normal(0, 5) + rng.normal(size=len(x))).round(1)


def flat_points(rng):
    x, y = points(rng)
    return x, np.full(len(x), y[0])


by_hand = (np.array([0.0, 1.0, 2.0, 5.0]), np.array([1.0, 3.0, 2.0, 6.0]))
small = st.integers(-40, 40).map(lambda quarters: quarters / 4)

regression = Assignment(
    name="regression",
    title="Least squares",
    introduction="Unless a task says otherwise, `x` and `y` are 1-D NumPy arrays of one length.",
    data=lambda: {"example": Table(["x", "y"], np.column_stack(by_hand))},
    exercises=[
        Exercise(
            fit_line,
            points=5,
            task="Return `(slope, intercept)` of the least-squares line through the points.",
            cases=[points, Edge("points that all have the same y", flat_points)],
            examples=[by_hand],
            compare=parts(slope=Close(), intercept=Close()),
            mistakes=[
                Mistake(
                    "through-the-origin",
                    lambda x, y: (x @ y / (x @ x), 0.0),
                    "This line is forced through the origin. The intercept is free too.",
                ),
            ],
        ),
        Exercise(
            residual_variance,
            points=3,
            task="Return the sum of that line's squared residuals, divided by n − 2.",
            cases=points,
            builds_on=["fit_line"],
        ),
        Exercise(
            predict,
            points=2,
            task="Return the line's value at each number in the list `x`.",
            cases=st.tuples(small, small, st.lists(small, min_size=1, max_size=8)),
        ),
    ],
)

course = Course([regression], libraries=["numpy"], submissions=Path(__file__).parent / "submissions")
