"""The kit's own check, in a real Jupyter kernel."""

import sys

import pytest
from jupyter_client import KernelManager

from tests.notebooks.samples import cells_of


@pytest.fixture
def run_cell(tides):
    """As on a hosted notebook, the kernel starts beside the unpacked kit."""
    manager = KernelManager()
    manager.kernel_spec.argv = [sys.executable, "-m", "ipykernel_launcher", "-f", "{connection_file}"]
    manager.start_kernel(cwd=tides[1].parent)
    client = manager.client()
    client.start_channels()
    client.wait_for_ready(60)

    def run(code):
        outputs = []
        reply = client.execute_interactive(code, output_hook=outputs.append, timeout=60)["content"]
        assert reply["status"] == "ok", reply
        return "".join(output["content"].get("text", "") for output in outputs)

    yield run
    client.stop_channels()
    manager.shutdown_kernel(now=True)


def test_a_question_is_checked_as_it_stands_with_nothing_saved(run_cell, tides):
    master, kit = tides
    for cell in cells_of(kit / master.name):
        if cell["cell_type"] == "code":
            run_cell(cell["source"])
    assert run_cell("print(sys.modules['grader'].__file__)").startswith(str(kit.resolve()))
    assert "is None, expected 4." in run_cell('grader.check("q2.a")')
    run_cell("def swing(values):\n    return values.ptp()")
    assert "the cell with `swing`, line 2" in " ".join(run_cell('grader.check("q2.a")').split())
    run_cell("def swing(values):\n    return np.ptp(values)")
    passed = run_cell('import otter\notter.Notebook().check("q2.a")')
    assert "… q2_a" in passed and "? / 3" in passed and "Hidden tests remain" in passed
    assert run_cell('grader.check("why")') == "why is marked by hand, and has no tests.\n"
    assert "There are: q1, q2_a, q3." in run_cell('grader.check("q9")')
