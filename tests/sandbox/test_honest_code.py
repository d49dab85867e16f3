"""What students are promised works inside the sandbox."""

import sys

import pytest

from tests.installs import public_folder
from tests.small_course import COURSE, feedback, lay_out, module, records

POINTS = "points = np.random.default_rng(0).normal(size=(30, 3))\n"
HONEST = {
    "numpy": "np.linalg.svd(points); np.fft.fft(x); np.polynomial.Polynomial.fit(x, x, 1)",
    "numpy testing": "np.testing.assert_allclose(x, x)",
    "scipy": """
from scipy import linalg, stats, optimize, interpolate
linalg.eigh(points.T @ points), stats.zscore(points), optimize.minimize_scalar(abs)""",
    "pandas": """
import pandas as pd
pd.DataFrame(points).to_csv("table.csv")
assert len(pd.read_csv("table.csv").describe()) == 8
pd.Timestamp("2026-01-01", tz="Europe/Oslo")""",
    "scikit-learn": """
from sklearn.cluster import KMeans
from sklearn.datasets import load_iris
from sklearn.manifold import TSNE
from sklearn.neighbors import NearestNeighbors
from sklearn.ensemble import RandomForestClassifier
from sklearn.model_selection import cross_val_score
assert TSNE(perplexity=5, max_iter=250, n_jobs=-1).fit_transform(points).shape == (30, 2)
KMeans(3, n_init=2).fit(points), NearestNeighbors(n_jobs=-1).fit(points).kneighbors()
cross_val_score(RandomForestClassifier(2, n_jobs=-1), *load_iris(return_X_y=True), cv=2, n_jobs=-1)""",
    "matplotlib": """
import matplotlib.pyplot as plt
plt.plot(x), plt.title(r"$\\sigma^2$"), plt.savefig("plot.png"), plt.show()
assert os.path.getsize("plot.png")""",
    "threads": """
import asyncio
from concurrent.futures import ThreadPoolExecutor
with ThreadPoolExecutor(8) as pool:
    assert list(pool.map(np.sum, [points] * 16)) == [points.sum()] * 16
asyncio.run(asyncio.sleep(0))""",
    "temporary files": """
import shutil, tempfile
with tempfile.TemporaryDirectory() as folder, tempfile.TemporaryFile() as file:
    np.save(folder + "/a.npy", points), np.save(file, points)
    os.rename(shutil.copy(folder + "/a.npy", "b.npy"), folder + "/c.npy")
    assert (np.load(folder + "/c.npy", mmap_mode="r") == points).all()""",
}


@pytest.mark.parametrize("way", ["root-checkout", "user-wheel", "uid-wheel"], indirect=True)
def test_promised_libraries_threads_and_files_work(way):
    def once(code):
        body = (POINTS + code).replace("\n", "\n    ")
        return module(f"if not done:\n    {body}\n    done.append(True)", top="done = []")

    with public_folder() as here:
        arguments = lay_out(here, {name: once(code) for name, code in HONEST.items()})
        way.own(here)
        graded = records(way.run("-m", "grader", *arguments, "--jobs", "1"))
    outcomes = {name: (one["score"], feedback(one), one["notes"]) for name, one in graded.items()}
    assert outcomes == dict.fromkeys(HONEST, (10, "", []))


@pytest.mark.skipif(sys.platform != "linux", reason="grading a class needs Linux")
def test_a_missing_promised_library_is_our_fault(run_grader, tmp_path):
    course = COURSE.replace("])])\n", "])], libraries=['numpy', 'promised_library'])\n")
    modules = {
        "needs it": module("import promised_library"),
        "needs another": module("import unpromised_library"),
        "mentions it": module("pass  # no promised_library here"),
    }
    done = run_grader(*lay_out(tmp_path, modules, course), expect=1)
    outcomes = {name: (one["status"], one["score"]) for name, one in records(done).items()}
    assert outcomes == {
        "needs it": ("grader_error", None),
        "needs another": ("graded", 5),
        "mentions it": ("graded", 10),
    }
    assert "promised_library is not installed" in done.stderr
    assert "promised_library" in run_grader("doctor", "--course", tmp_path / "course", expect=1).stdout
