import numpy as np

from grader.course import (
    Assignment,
    Close,
    Course,
    Edge,
    Embedding,
    Exercise,
    LessonCase,
    Mistake,
    Plot,
    SamePartition,
    UpToSign,
    eigenpairs,
    exact,
    parts,
    require,
)


def fit_line(x, y):
    slope = ((x - x.mean()) * (y - y.mean())).sum() / ((x - x.mean()) ** 2).sum()
    return slope, y.mean() - slope * x.mean()


def residual_variance(x, y):
    slope, intercept = fit_line(x, y)
    return ((y - slope * x - intercept) ** 2).sum() / (len(x) - 2)


def predict(slope, intercept, x):
    return slope * x + intercept


def points(rng):
    x = rng.uniform(-5, 10, rng.integers(4, 8)).round(1)
    require(x.std() > 1)
    return x, (rng.normal(0, 3) * x + rng.normal(0, 5) + rng.normal(size=len(x))).round(1)


def flat_points(rng):
    x, _ = points(rng)
    return x, np.full(len(x), float(rng.integers(1, 9)))


def lines(rng):
    return rng.normal(0, 3), rng.normal(0, 5), rng.uniform(-5, 10, rng.integers(3, 6))


through_the_origin = Mistake(
    "through-the-origin", lambda x, y: (x @ y / (x @ x), 0.0), "This line is forced through the origin."
)
no_intercept = Mistake("no-intercept", lambda slope, intercept, x: slope * x, "The intercept is left out.")

regression = Assignment(
    name="regression",
    title="Least squares",
    exercises=[
        Exercise(
            fit_line,
            points=5,
            task="Return `(slope, intercept)` of the least-squares line through the points.",
            cases=[points, Edge("points that all have the same y", flat_points)],
            examples=[(np.array([0.0, 1.0, 2.0, 5.0]), np.array([1.0, 3.0, 2.0, 6.0]))],
            compare=parts(slope=Close(), intercept=Close()),
            mistakes=[through_the_origin],
            draws=3,
        ),
        Exercise(
            residual_variance,
            points=3,
            task="Return the sum of that line's squared residuals, divided by n − 2.",
            cases=points,
            builds_on=["fit_line"],
            draws=3,
        ),
        Exercise(
            predict,
            points=2,
            task="Return the line's value at each number in `x`.",
            cases=lines,
            mistakes=[no_intercept],
            lesson=lambda: [LessonCase((2.0, 1.0, np.array([0.0, 1.0, 4.0])))],
            plot=lambda: Plot(kind="bars", title="Three predictions", names=("at 0", "at 1", "at 4")),
            draws=3,
        ),
    ],
)


def spectrum(x):
    values, vectors = np.linalg.eigh(x.T @ x)
    return values[::-1], vectors[:, ::-1]


def axes(x):
    return np.linalg.svd(x)[2][:2]


def sides(x):
    return (x[:, 0] > np.median(x[:, 0])).astype(int)


def farthest(x):
    return int(np.argmax((x**2).sum(axis=1)))


def flatten(x):
    return x @ axes(x).T


def best_flattening(x):
    near = 1 / (1 + ((x[:, None] - x) ** 2).sum(axis=2))
    np.fill_diagonal(near, 0)
    return flatten(x), near / near.sum(), x


def cloud(rng):
    return ((rng.normal(size=(rng.integers(5, 7), 3)) * [5, 3, 1]).round(3),)


shapes = Assignment(
    name="shapes",
    title="The shape of a cloud",
    introduction="`x` is an n×3 array with a point in each row.",
    exercises=[
        Exercise(
            spectrum,
            4,
            "Return the eigenvalues of XᵀX, largest first, and its eigenvectors as columns.",
            cloud,
            compare=eigenpairs("values", "vectors"),
            draws=2,
        ),
        Exercise(
            axes, 4, "Return the first two of them as rows.", cloud, compare=UpToSign(vectors="rows"), draws=2
        ),
        Exercise(sides, 3, "Split at the first column's median.", cloud, compare=SamePartition(), draws=2),
        Exercise(farthest, 3, "Return the index of the longest row.", cloud, compare=exact(), draws=3),
        Exercise(
            flatten,
            6,
            "Return n×2 coordinates that keep neighbors together.",
            cloud,
            compare=Embedding(),
            target=best_flattening,
            draws=2,
        ),
    ],
)

course = Course([regression, shapes], libraries=["numpy"])
