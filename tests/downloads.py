"""Builds hand-ins and LMS downloads as they really arrive. All names are invented."""

import io
import json
import unicodedata
import zipfile


def zipped(files, *, utf8_flag=True):
    """A zip of `{path or ZipInfo: text or bytes}`. Without the flag, names are as macOS writes them."""

    class Unflagged(zipfile.ZipInfo):
        def _encodeFilenameFlags(self):
            return self.filename.encode(), self.flag_bits

    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, content in files.items():
            archive.writestr(name if utf8_flag else Unflagged(name), content, zipfile.ZIP_DEFLATED)
    return buffer.getvalue()


def write(path, files):
    """Saves the files as a zip if `path` ends in .zip, and otherwise as a folder."""
    if path.suffix == ".zip":
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(zipped(files, utf8_flag=False))
        return path
    for name, content in files.items():
        file = path / name
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(content if isinstance(content, bytes) else content.encode())
    return path


def notebook(*cells, output=""):
    """A notebook with a heading as its first cell, and then these code cells."""
    outputs = [{"output_type": "stream", "name": "stdout", "text": output}] if output else []
    code = [
        {
            "cell_type": "code",
            "execution_count": None,
            "metadata": {},
            "outputs": outputs,
            "source": cell.splitlines(keepends=True),
        }
        for cell in cells
    ]
    heading = {"cell_type": "markdown", "metadata": {}, "source": ["# My work"]}
    return json.dumps({"cells": [heading, *code], "metadata": {}, "nbformat": 4, "nbformat_minor": 4})


def decomposed(text):
    return unicodedata.normalize("NFD", text)


def messy_canvas(right, wrong, module="pca"):
    """Files for `write`, from the text of a right and a wrong module. `CANVAS_CLASS` says what counts."""
    project = {f"project/{module}.py": right, f"__MACOSX/project/._{module}.py": b"\0\5", ".venv/x.py": wrong}
    return {
        f"nordmannkari_48213_9912345_{module}.py": "import helpers\n" + wrong,
        "nordmannkari_48213_9912346_helpers.py": "ATTEMPT = 1\n",
        "nordmannkari_48213_9912500_helpers-1.py": "ATTEMPT = 2\n",
        f"nordmannkari_48213_9912501_{module}-0b9f6c1e-1c1d-4a52-9d0e-6d6f3a1b2c3d.py": "import helpers\n"
        + right,
        f"hansenola_LATE_48214_9912399_{module}-1.py": wrong,
        decomposed(f"ødegårdåse_48215_9912400_my_{module}-2.ipynb"): notebook("%matplotlib inline", right),
        "hansenola_48216_9912410_work.zip": zipped(project),
        "öztürkışıl_48217_9912420_report.pdf": b"%PDF-1.7",
        "bergper_48218_text.html": "<p>I was ill.</p>",
        f"liida_48219_9912430_{module}.zip": zipped(project)[:-30],
        ".DS_Store": b"\0",
    }


CANVAS_CLASS = {
    "48213": ("Nordmann, Kari", "right"),
    "48214": ("Hansen, Ola", "wrong"),
    "48215": ("Ødegård, Åse", "right"),
    "48216": ("Hansen, Ola", "right"),
    "48217": ("Öztürk, Işıl", "unreadable"),
    "48218": ("Berg, Per", "unreadable"),
    "48219": ("Li, Ida", "unreadable"),
}
"""By user id: the name in the gradebook, and what the latest attempt is."""


def messy_moodle(right, wrong, module="pca"):
    """Files for `write`, from the text of a right and a wrong module. `MOODLE_CLASS` says what counts."""
    return {
        f"Kari Nordmann_70123_assignsubmission_file/{module}.py": right,
        "Kari Nordmann_70123_assignsubmission_file/report.html": "<p>PCA</p>",
        "Kari Nordmann_70123_assignsubmission_onlinetext/onlinetext.html": "<p>See the file.</p>",
        f"Kari Nordmann_70124_assignsubmission_file_{module.upper()}.py": wrong,
        decomposed(f"Işıl Öztürk_70125_assignsubmission_file_/src/{module} (1).py"): right,
        "İpek Ødegård_70126_assignsubmission_file/løsning.ipynb": notebook("!pip install x", right),
        f"=1+1_70127_assignsubmission_file/{module}.zip": zipped(
            {"in.zip": zipped({f"{module}.py.txt": right})}
        ),
        f"Ola Hansen_70128_assignsubmission_file/{module}.ipynb": notebook(right)[:-40],
        "Per Berg_70129_assignsubmission_file/first.py": right,
        "Per Berg_70129_assignsubmission_file/second.py": wrong,
    }


MOODLE_CLASS = {
    "70123": ("Kari Nordmann", "right"),
    "70124": ("Kari Nordmann", "wrong"),
    "70125": ("Işıl Öztürk", "right"),
    "70126": ("İpek Ødegård", "right"),
    "70127": ("=1+1", "right"),
    "70128": ("Ola Hansen", "unreadable"),
    "70129": ("Per Berg", "unreadable"),
}
"""By participant id: the name in the worksheet, and what the hand-in is."""
