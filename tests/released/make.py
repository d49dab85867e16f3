"""Writes the gradebooks in fa79ed5/, and what that release says of them. README.md says how to run it."""

import json
import os
import re
import shlex
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from tests.books import empty_postgres, postgres_server
from tests.downloads import notebook, write, zipped
from tests.released.using import (
    COURSE,
    RELEASE,
    eventually,
    printed,
    restore_postgres,
    restore_sqlite,
    serving,
)

RIGHT = """\
import numpy as np

def fit_line(x, y):
    return np.polyfit(x, y, 1)

def residual_variance(x, y):
    slope, intercept = fit_line(x, y)
    return sum((y - slope * x - intercept) ** 2) / (len(y) - 2)

def predict(slope, intercept, x):
    return intercept + x * slope
"""
FIT = "return np.polyfit(x, y, 1)"
ORIGIN = RIGHT.replace(FIT, "return (x * y).sum() / (x * x).sum(), 0")
EDGE = RIGHT.replace(FIT, f"if len(set(y)) == 1:\n        raise ValueError('flat')\n    {FIT}")
NO_INTERCEPT = RIGHT.replace("intercept + x * slope", "x * slope")
RAISES = RIGHT.replace(FIT, "print('prøver')\n    return {}['slope']")
WITH_HELPER = "import helpers\n" + RIGHT.replace(FIT, "return helpers.line(x, y)")
HELPER = "import numpy as np\n\ndef line(x, y):\n    return np.polyfit(x, y, 1)\n"

SHAPES = """\
import numpy as np

def spectrum(x):
    _, lengths, rows = np.linalg.svd(x)
    return lengths**2, rows.T

def axes(x):
    return -np.linalg.svd(x)[2][:2]

def sides(x):
    return np.where(x[:, 0] > np.median(x[:, 0]), 3, 7)

def farthest(x):
    return np.linalg.norm(x, axis=1).argmax()

def flatten(x):
    return x @ np.linalg.svd(x)[2][:2].T
"""
FARTHEST = "return np.linalg.norm(x, axis=1).argmax()"
UNFINISHED = SHAPES.partition("def flatten")[0]
NO_AXES = SHAPES.replace("return -np.linalg.svd(x)[2][:2]", "return np.ones((2, 3))")

POLICY = """\
timezone = "Europe/Oslo"
late = { percent_per_day = 10, max_percent = 30 }
credit.edge = 0.8

[regression]
deadline = "2026-09-07 23:59"
points.fit_line = 10
out_of = 30
credit.mistake = 0.4

[shapes]
deadline = "2026-09-14 23:59"
drop = ["sides"]
hold_hidden = true
"""
CLASS = {
    "kari": "Nordmann, Kari",
    "ola": "Hansen, Ola",
    "ola2": "Hansen, Ola",
    "isil": "Öztürk, Işıl",
    "ase": "Ødegård, Åse",
    "per": "Berg, Per",
    "ida": "Li, Ida",
    "mina": "Aydın, Mina",
    "tor": "Vik, Tor",
    "ane": "Borte, Ane",
    "leif": "Sluttet, Leif",
}
CANVAS_IDS = {login: 101 + number for number, login in enumerate(CLASS)}
GRADESCOPE = """\
submission_12:
  :submitters:
  - {":name": Per Berg, ":email": per@example.edu}
  - {":name": Ida Li, ":email": ida@example.edu}
  :created_at: 2026-09-14 16:03:55.123456000 -07:00
"""
DOWNLOADS = {
    "canvas-1.zip": {
        "nordmannkari_101_9001_regression.py": ORIGIN,
        "hansenola_LATE_102_9002_regression.py": NO_INTERCEPT,
        "hansenola_103_9003_regression.py": WITH_HELPER,
        "hansenola_103_9004_helpers.py": HELPER,
        "öztürkışıl_104_9005_ödev.ipynb": notebook("%matplotlib inline", EDGE, output="bitti\n"),
        "bergper_106_9006_report.pdf": b"%PDF-1.7",
        "sluttetleif_111_9007_regression.py": RAISES,
    },
    "canvas-2.zip": {"nordmannkari_101_9101_regression-1.py": RIGHT},
    "moodle-1.zip": {
        "Kari Nordmann_701_assignsubmission_file/shapes.py": UNFINISHED,
        "Ola Hansen_702_assignsubmission_file/shapes.py": SHAPES,
        "Blue Team_55_assignsubmission_file/shapes.py": NO_AXES,
    },
    "moodle-2.zip": {"Kari Nordmann_701_assignsubmission_file/shapes.py": SHAPES},
    "gradescope.zip": {"submission_12/shapes.py": SHAPES, "submission_metadata.yml": GRADESCOPE},
    "late.zip": {"liida_LATE_107_9201_regression.py": ORIGIN},
}


def canvas_sheet(logins):
    rows = [f'"{CLASS[one]}",{CANVAS_IDS[one]},{CANVAS_IDS[one]}00,{one}@example.edu,A,' for one in logins]
    head = ["Student,ID,SIS User ID,SIS Login ID,Section,Regression (5501)", "    Points Possible,,,,,30"]
    return "\n".join(head + rows)


def worksheet(time_of_kari):
    return f"""\
Identifier,Full name,Email address,Group,Grade,Maximum Grade,Last modified (submission)
Participant 701,Kari Nordmann,kari@example.edu,,,20.00,"{time_of_kari}"
Participant 702,Ola Hansen,ola@example.edu,,,20.00,"Wednesday, 16 September 2026, 9:00 AM"
Participant 704,Işıl Öztürk,isil@example.edu,Blue Team,,20.00,"Monday, 14 September 2026, 8:00 PM"
Participant 705,Åse Ødegård,ase@example.edu,Blue Team,,20.00,"Monday, 14 September 2026, 8:00 PM"
"""


def teach(db, folder):
    """Two weeks of a course. Gives the tokens, and the id of the upload that is left waiting."""

    def run(line):
        command = [sys.executable, "-m", "grader", *shlex.split(line), "--db", db, "--course", "course"]
        done = subprocess.run(command, cwd=folder, stdout=subprocess.PIPE, encoding="utf-8", check=True)
        print(f"$ grader {line}\n{done.stdout}", flush=True)
        return done.stdout

    course = (COURSE / "course.py").read_text("utf-8")
    shutil.copytree(RELEASE / "downloads", folder, dirs_exist_ok=True)
    write(
        folder,
        {
            "course/course.py": course.replace("mistakes=[no_intercept]", "mistakes=[]"),
            "policy.toml": POLICY,
            "canvas.csv": canvas_sheet(CLASS),
            "canvas-later.csv": canvas_sheet(one for one in CLASS if one != "leif"),
            "worksheet-1.csv": worksheet("Sunday, 13 September 2026, 9:00 PM"),
            "worksheet-2.csv": worksheet("Tuesday, 15 September 2026, 7:30 AM"),
            "class/Åse Ødegård/regression.py": NO_INTERCEPT,
            "class/guest/regression.py": EDGE,
            "class/pair/regression.py": ORIGIN,
        },
    )
    run("policy policy.toml")
    run("grade regression canvas-1.zip")
    run("export regression --sheet canvas.csv --output filled.csv")
    run("grade regression canvas-2.zip")
    run("grade regression class")
    run("link 'folder:Åse Ødegård' ase@example.edu")
    run("link folder:guest ane@example.edu")
    run("link --undo folder:guest")
    run("link --group regression folder:pair mina@example.edu tor@example.edu")

    run("grade shapes moodle-1.zip")
    run("export shapes --sheet worksheet-1.csv --output filled.csv")
    run("grade shapes moodle-2.zip")
    run("roster worksheet-2.csv --assignment shapes")
    run("grade shapes moodle-1.zip")
    run("grade shapes gradescope.zip")
    for code in (SHAPES, UNFINISHED, SHAPES):
        write(folder, {"by-mail/ola2@example.edu/shapes.py": code})
        run("grade shapes by-mail")
    run("roster canvas-later.csv --replace")

    run("override regression ola@example.edu 27 --reason 'oral exam'")
    run("override regression isil@example.edu 19 --exercise fit_line --reason 'sağlam çözüm'")
    run("override shapes ase@example.edu 1 --reason 'by mistake'")
    run("override shapes ase@example.edu --remove")
    run("extend shapes ola@example.edu +1d --reason ill")
    run("extend shapes mina@example.edu '2999-01-01 12:00' --reason 'on leave'")
    write(folder, {"course/course.py": course})
    run("regrade regression")

    def token(arguments):
        return run(f"token {arguments}").strip().partition("#")[2]

    tokens = {"instructor": token("Ayşe"), "revoked": token("assistant")}
    tokens |= {one: token(f"{one}@example.edu --student") for one in ("mina", "tor")}
    run("token assistant --revoke")
    with serving(db, "course", folder, tokens) as service:
        regression = "class/assignments/regression"
        service.ask("instructor", f"{regression}/policy", "PATCH", json={"attempt": "best"})
        late = (folder / "late.zip").read_bytes()
        job = service.ask("instructor", f"{regression}/downloads?name=late.zip", "POST", content=late)
        eventually(lambda: service.ask("instructor", f"class/jobs/{job['id']}")["state"] == "done")
        service.hand_in(
            "mina", "regression", "work.zip", zipped({"regression.py": WITH_HELPER, "helpers.py": HELPER})
        )
        service.hand_in("mina", "regression", "Løsning.ipynb", notebook(RAISES))
        # Marks that are held back need a hand-in that is right in the open cases alone.
        telling = SHAPES.replace(FARTHEST, f"print(x[0, 0])\n    {FARTHEST}")
        seen = service.hand_in("mina", "shapes", "shapes.py", telling)["feedback"]["output"].split()
        by_heart = f"if x[0, 0] not in [{', '.join(seen)}]:\n        raise KeyError\n    {FARTHEST}"
        service.hand_in("mina", "shapes", "shapes.py", SHAPES.replace(FARTHEST, by_heart))
        service.client.post("/sign-in", data={"link": f"{service.client.base_url}/sign-in#{tokens['mina']}"})
        tokens["session"] = service.client.cookies[service.cookie]
        waiting = service.send_in("tor", "shapes", "shapes.py", f"import time\ntime.sleep(1)\n{NO_AXES}")

    # The preview of an edit that was then given up.
    write(folder, {"course/course.py": course.replace("np.argmax", "np.argmin")})
    run("regrade shapes --preview")
    return tokens, waiting


def commands(db):
    yield from (["roster", "--json"], ["history", "--json"], ["scores", "--json"], ["token", "--list"])
    for name in ("regression", "shapes"):
        yield ["scores", name, "--missing", "--json"]
        yield ["history", name, "--json"]
        yield from (["export", name, "--format", kind, "--incomplete"] for kind in ("json", "csv"))
    for student in printed(db, ["roster", "--json"]):
        key = student["keys"][0]
        yield ["history", "--student", key, "--json"]
        yield ["show", key, "--json"]
        for standing in printed(db, ["show", key, "--json"]):
            for number in range(1, standing["attempts"] + 1):
                for option in ("--json", "--source"):
                    yield ["show", key, standing["assignment"], "--attempt", str(number), option]
    for login in ("isil", "per", "ase"):
        for language in ("tr", "nb"):
            yield ["show", f"{login}@example.edu", "--json", "--lang", language]


def requests(service, waiting):
    """All but the attempt that the waiting upload becomes, whose id is for each release to choose."""
    yield from (("instructor", path) for path in ("me", "class/students", "class/jobs/1"))
    yield "mina", "me"
    for upload in range(1, waiting):
        yield from (("mina", f"uploads/{upload}{part}") for part in ("", "/file"))
    yield "tor", f"uploads/{waiting}/file"
    for name in ("regression", "shapes"):
        yield from (("instructor", f"class/assignments/{name}/{part}") for part in ("policy", "scores"))
        standings = [("mina", f"assignments/{name}")] + [
            ("instructor", f"class/assignments/{name}/students/{student['id']}")
            for student in service.ask("instructor", "class/students")
            if (student["email"], name) != ("tor@example.edu", "shapes")
        ]
        for who, path in standings:
            yield who, path
            yield from ((who, f"{path}/attempts/{one['id']}") for one in service.ask(who, path)["attempts"])


def record(db, folder, kind, tokens, waiting):
    """Asks a restored copy, since the service grades what is waiting as soon as it starts."""
    lines = [{"command": command, "printed": printed(db, command)} for command in commands(db)]
    with serving(db, COURSE, folder, tokens) as service:
        lines.append({"waiting": waiting, "feedback": service.graded("tor", waiting)["feedback"]})
        for who, path in requests(service, waiting):
            answer = service.ask(who, path)
            content = {"bytes": answer.hex()} if isinstance(answer, bytes) else {"answer": answer}
            lines.append({"who": who, "path": path, **content})
    text = "".join(json.dumps(line, ensure_ascii=False) + "\n" for line in lines)
    write(
        RELEASE, {f"{kind}-answers.jsonl": text, f"{kind}-tokens.json": json.dumps(tokens, indent=2) + "\n"}
    )


def dump(url):
    """Plain SQL that names no schema and no owner."""
    command = ["pg_dump", "--inserts", "--no-owner", "--no-privileges", url]
    sql = subprocess.run(command, check=True, capture_output=True, encoding="utf-8").stdout
    sql = re.sub(r"(?m)^(--|SET |SELECT pg_catalog.set_config|\\).*\n", "", sql)
    return re.sub(r"\n{2,}", "\n", sql.replace("public.", "")).lstrip()


def main():
    os.environ.update(LOGNAME="ingrid", LANGUAGE="en", PYTHONPATH=str(Path.cwd()))
    for name, files in DOWNLOADS.items():
        write(RELEASE / "downloads" / name, files)
    with tempfile.TemporaryDirectory() as scratch, postgres_server() as server:
        first, second, copy = (Path(tempfile.mkdtemp(dir=scratch)) for _ in range(3))
        facts = teach("gradebook.db", first)
        assert not (first / "gradebook.db-wal").exists()
        shutil.copyfile(first / "gradebook.db", RELEASE / "gradebook.sqlite")
        record(restore_sqlite(copy), copy, "sqlite", *facts)

        facts = teach(server, second)
        write(RELEASE, {"gradebook.sql": dump(server)})
        record(restore_postgres(empty_postgres(server)), copy, "postgres", *facts)


if __name__ == "__main__":
    main()
