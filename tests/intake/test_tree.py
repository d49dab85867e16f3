"""Archives and folders that would do harm if they were trusted."""

import io
import os
import random
import struct
import zipfile

import pytest

from grader.intake import limits
from grader.intake.collect import collect, read_one, read_upload
from tests.downloads import write, zipped
from tests.intake.samples import PCA, RIGHT, WRONG, upload, verdict, verdicts

posix_only = pytest.mark.skipif(os.name != "posix", reason="needs links and pipes")


def link(name):
    info = zipfile.ZipInfo(name)
    info.external_attr = 0o120777 << 16
    return info


def declaring(offset, layout, value, files=None):
    """A zip whose last member's record has one field changed."""
    content = bytearray(zipped(files or {"pca.py": RIGHT}))
    struct.pack_into(layout, content, content.rindex(b"PK\1\2") + offset, value)
    return bytes(content)


def nested(depth):
    return zipped({"in.zip": nested(depth - 1)} if depth > 1 else {"pca.py": RIGHT})


HARMFUL = {
    "points outside": zipped({"pca.py": RIGHT, "../evil.py": ""}),
    "holds /etc/evil": zipped({"pca.py": RIGHT, "/etc/evil": ""}),
    "holds C:": zipped({"pca.py": RIGHT, "C:\\evil": ""}),
    "is a link": zipped({"pca.py": RIGHT, link("data"): "elsewhere"}),
    "password": declaring(8, "<H", 1),
    "unusual way": declaring(10, "<H", zipfile.ZIP_BZIP2),
    "unpacks to more than": declaring(24, "<I", 4_000_000_000, {"pca.py": RIGHT, "zeros": ""}),
    "pca.py is damaged": declaring(24, "<I", 10),
    "eve.zip is damaged": zipped({"pca.py": RIGHT})[:-9],
    "larger than the limit": zipped({"pca.py": "#" * (limits.MODULE_BYTES + 1)}),
    "Zip files are nested": nested(limits.ARCHIVE_DEPTH + 1),
    "Folders are nested": zipped({"a/" * 5000 + "pca.py": RIGHT}),
    "more than 5000 files": zipped({str(number): "" for number in range(limits.FILES)}),
}


@pytest.mark.parametrize("cause", HARMFUL)
def test_a_harmful_archive_refuses_its_student_alone(tmp_path, cause):
    download = write(
        tmp_path / "class.zip", {"eve.zip": HARMFUL[cause], "ada.py": RIGHT, "zoe.zip": nested(3)}
    )
    ada, eve, zoe = collect([download], PCA)
    assert cause in str(eve.problem)
    assert verdict(ada) == verdict(zoe) == "right"
    assert list(tmp_path.iterdir()) == [download]


def test_an_escape_in_the_download_itself_is_listed(tmp_path):
    files = {"ada/pca.py": RIGHT, "eve/pca.py": RIGHT, "eve/../ada/pca.py": WRONG, "../x.py": WRONG}
    download = write(tmp_path / "class.zip", files)
    assert verdicts(download) == [("ada", "right"), ("eve", "unreadable")]
    assert [unused.path for unused in collect([download], PCA).unused] == ["../x.py"]


@pytest.mark.parametrize("limit", ["INDEX_BYTES", "ARCHIVED_NAMES"])
def test_a_long_list_of_names_is_refused(monkeypatch, limit):
    monkeypatch.setattr(limits, limit, 100)
    files = {"pca.py": RIGHT} | {f".venv/{number}": "" for number in range(100)}
    assert "lists too many files" in str(upload(files).problem)


def test_links_in_a_zipped_environment_do_no_harm():
    assert verdict(upload({"pca.py": RIGHT, link(".venv/bin/python"): "python3"})) == "right"


@pytest.mark.filterwarnings("ignore:Duplicate name")
def test_one_name_twice_is_not_guessed():
    buffer = io.BytesIO(zipped({"pca.py": RIGHT}))
    with zipfile.ZipFile(buffer, "a") as archive:
        archive.writestr("pca.py", WRONG)
    assert str(read_upload("a.zip", buffer.getvalue(), PCA, ()).problem).startswith("Both")


def test_any_damage_gives_the_module_or_a_cause():
    whole, chance = zipped({"work/pca.py": RIGHT, "work/ø.txt": "x"}), random.Random(1)
    seen = set()
    for _ in range(1500):
        content = bytearray(whole)
        content[chance.randrange(len(content))] = chance.randrange(256)
        seen.add(verdict(read_upload("work.zip", bytes(content), PCA, ())))
    assert seen == {"right", "unreadable"}


@posix_only
def test_links_and_pipes_in_a_folder_are_never_opened(tmp_path):
    outside = write(tmp_path / "outside", {"pca.py": RIGHT, "secret.csv": "1"})
    code = "import helpers, piped\nfrom lib import pca\nopen('secret.csv')\n" + RIGHT
    root = write(tmp_path / "class", {"ada/pca.py": code, "bob/notes.txt": "", "cy/notes.txt": ""})
    (root / "ada/lib").symlink_to(outside)
    (root / "ada/secret.csv").symlink_to(outside / "secret.csv")
    (root / "bob/pca.py").symlink_to(outside / "pca.py")
    (root / "dan").symlink_to(outside)
    os.mkfifo(root / "cy/pca.py")
    batch = collect([root], PCA)
    ada, bob, cy = batch
    assert set(ada.source.files) == {"pca.py"}
    assert "link or a special file" in str(bob.problem) and bob.problem == cy.problem
    assert {"dan", "ada/lib", "ada/secret.csv"} <= {unused.path for unused in batch.unused}
    (root / "ada/helpers.py").symlink_to(outside / "pca.py")
    os.mkfifo(root / "ada/piped.py")
    assert set(read_one(root / "ada/pca.py", PCA, ()).source.files) == {"pca.py"}
    assert read_one(root / "cy/pca.py", PCA, ()).problem == cy.problem
