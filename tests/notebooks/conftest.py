import pytest

from tests.notebooks.samples import TIDES, VECTORS, WORDS, write


@pytest.fixture(scope="package")
def tides(run_grader, tmp_path_factory):
    """An otter master among other things of its instructor's, and its kit."""
    folder = tmp_path_factory.mktemp("otter")
    master = write(folder / "course" / "tides-1.ipynb", TIDES, {"secret": "METADATA"})
    (master.parent / "data").mkdir()
    (master.parent / "data" / "heights.txt").write_text("1\n2\n3\n4.5\n")
    (master.parent / "grades.csv").write_text("ada,10\n")
    run_grader("kit", "tides_1", folder / "tides_1-kit", "--course", master)
    return master, folder / "tides_1-kit"


@pytest.fixture(scope="package")
def vectors(run_grader, tmp_path_factory):
    """An nbgrader course whose assignment has two notebooks, and its kit."""
    root = tmp_path_factory.mktemp("nbgrader")
    write(root / "source" / "ps1" / "vectors.ipynb", VECTORS)
    write(root / "source" / "ps1" / "words.ipynb", WORDS)
    (root / "source" / "ps1" / "key.txt").write_text("4")
    write(root / "source" / "ps2" / "other.ipynb", WORDS, {"kernelspec": {"language": "R"}})
    run_grader("kit", "ps1", root / "kit", "--course", root)
    return root, root / "kit"
