"""Steps that can be undone, and files that are stored once.

Nearly every table changes, so the old ones are set aside, the new ones made, and the rows carried over with
their ids. What was stored before belongs to no step, and so cannot be undone. This file imports nothing of
the gradebook's own code, which will have moved on.
"""

import hashlib
import json
import secrets
import zlib
from collections import defaultdict
from collections.abc import Iterable, Iterator
from datetime import datetime, timedelta
from typing import Any

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"

OLD = (
    "upload_files", "uploads", "tokens", "changes", "extensions", "overrides", "policies", "marks", "grades",
    "files", "authors", "hand_ins", "assignments", "suites", "members", "identities", "students",
)  # fmt: skip
NAMED_BY_LMS = ("moodle/", "login:", "brightspace:", "gradescope:", "canvas:")
DEFAULTS = {"attempt": "latest", "hold_hidden": False, "late.max_percent": 100}
LONG_AGO = datetime(1990, 1, 1)

Row = dict[str, Any]


def upgrade() -> None:
    for name in OLD:
        op.execute(f"CREATE TABLE old_{name} AS SELECT * FROM {name}")
        op.drop_table(name)
    new = _create_tables()
    for name, rows in (
        ("people", _people),
        ("directory", _directory),
        ("steps", _steps),
        ("suites", _suites),
        ("hand_ins", _hand_ins),
        ("arrivals", _arrivals),
        ("listings", _listings),
        ("grades", _grades),
        ("decisions", _decisions),
        ("settings", _settings),
        ("tokens", _tokens),
        ("uploads", _uploads),
    ):
        if found := list(rows()):
            op.get_bind().execute(sa.insert(new[name]), found)
    for name in OLD:
        op.drop_table(f"old_{name}")
    if op.get_bind().dialect.name == "postgresql":
        for name in ("suites", "hand_ins", "arrivals", "uploads"):
            op.execute(f"SELECT setval(pg_get_serial_sequence('{name}', 'id'), max(id)) FROM {name}")


def _create_tables() -> dict[str, sa.Table]:
    made = {}

    def table(name: str, *columns: sa.Column[Any], unique: tuple[str, ...] = (), indexed: str = "") -> None:
        constraints = (
            [sa.UniqueConstraint(*unique, name=op.f(f"uq_{name}_{'_'.join(unique)}"))] if unique else []
        )
        made[name] = op.create_table(name, *columns, *constraints)
        for column in indexed.split():
            op.create_index(op.f(f"ix_{name}_{column}"), name, [column])

    def needs(name: str, kind: Any = sa.Text, points_at: str = "") -> sa.Column[Any]:
        return sa.Column(name, kind, *([sa.ForeignKey(points_at)] if points_at else []), nullable=False)

    def may_have(name: str, kind: Any = sa.Text, points_at: str = "") -> sa.Column[Any]:
        return sa.Column(name, kind, *([sa.ForeignKey(points_at)] if points_at else []))

    def key(name: str = "id", kind: Any = sa.Integer, **options: Any) -> sa.Column[Any]:
        return sa.Column(name, kind, primary_key=True, **options)

    def step() -> sa.Column[Any]:
        return may_have("step_id", sa.Integer, "steps.id")

    # fmt: off
    table(
        "steps", key(autoincrement=False), needs("at"), needs("who"), needs("kind"), may_have("assignment"),
        may_have("reference"), needs("what"), needs("topics"), may_have("undoes", sa.Integer, "steps.id"),
        needs("stands", sa.Boolean),
    )
    table("contents", key("digest", sa.Text), needs("packed", sa.LargeBinary))
    table("people", key(autoincrement=False), step(), needs("kind"), needs("fact"))
    table("directory", key("version", sa.Text), needs("students"))
    table(
        "suites", key(), step(), needs("assignment"), needs("state"), needs("offered", sa.Boolean),
        needs("version"), needs("seed"), needs("settings"), needs("points"), needs("created_at"),
        needs("digest", points_at="contents.digest"), may_have("written"), may_have("out_of", sa.Float),
    )
    table(
        "hand_ins", key(), needs("assignment"), needs("fingerprint"), may_have("submitted_at"),
        needs("sequence", sa.BigInteger), needs("stored_at"), needs("detail"), unique=("assignment", "fingerprint"),
    )
    table(
        "arrivals", key(), step(), needs("hand_in_id", sa.Integer, "hand_ins.id"), needs("reference"),
        needs("name"), needs("origin"), needs("flagged_late", sa.Boolean), needs("alone", sa.Boolean),
        may_have("fetched_at"), may_have("originals", points_at="contents.digest"), indexed="hand_in_id reference",
    )
    table(
        "results", key(), needs("digest", points_at="contents.digest"), needs("status"),
        may_have("score", sa.Double), needs("numbers"), unique=("digest",),
    )
    table(
        "grades", key(), step(), needs("suite_id", sa.Integer, "suites.id"),
        needs("hand_in_id", sa.Integer, "hand_ins.id"), needs("result_id", sa.Integer, "results.id"),
        needs("graded_at"), indexed="suite_id hand_in_id",
    )
    table(
        "listings", key(), step(), needs("assignment"), needs("after", sa.Integer), needs("reference"),
        may_have("group_name"), may_have("submitted_at"), may_have("state"), may_have("extended_until"),
        indexed="assignment reference",
    )
    table("chronologies", key("assignment", sa.Text), needs("places"))
    table(
        "decisions", key(), step(), needs("assignment"), needs("kind"), needs("student"), needs("subject"),
        may_have("value"), indexed="assignment",
    )
    table("settings", key(), step(), needs("assignment"), needs("name"), needs("is_set", sa.Boolean), may_have("value"))
    table(
        "tokens", key("digest", sa.Text), may_have("reference"), may_have("instructor"),
        may_have("expires", sa.Double), needs("is_assistant", sa.Boolean), indexed="reference",
    )
    table(
        "hand_marks", key(), step(), needs("assignment"), needs("question"), needs("answer"), may_have("items"),
        needs("adjustment", sa.Double), needs("comment"), indexed="assignment answer",
    )
    table(
        "claims", key("marker", sa.Text), needs("who"), needs("assignment"), needs("question"), needs("answer"),
        needs("until", sa.Double),
    )
    table("notices", key("key", sa.Text), needs("reader"), needs("made", sa.Double), needs("content"), indexed="reader")
    table(
        "uploads", key(), needs("assignment"), needs("reference"), needs("name"),
        needs("digest", points_at="contents.digest"), needs("received", sa.Double), may_have("due", sa.Double),
        may_have("holder"), needs("tries", sa.Integer), may_have("hand_in_id", sa.Integer, "hand_ins.id"),
        may_have("once"), indexed="reference due hand_in_id",
    )
    # fmt: on
    op.add_column("jobs", sa.Column("detail", sa.Text))
    return made


def _read(query: str, **values: Any) -> list[Row]:
    return [dict(row) for row in op.get_bind().execute(sa.text(query), values).mappings()]


def _one_at_a_time(table: str, column: str = "id") -> Iterator[Row]:
    """For rows that hold files."""
    op.create_index(f"ix_{table}", table, [column])
    for row in _read(f"SELECT DISTINCT {column} FROM {table} ORDER BY {column}"):
        yield from _read(f"SELECT * FROM {table} WHERE {column} = :wanted", wanted=row[column])


def _json(value: Any) -> str | None:
    return None if value is None else json.dumps(value, separators=(",", ":"))


def _keep(content: bytes) -> str:
    digest = hashlib.sha256(content).hexdigest()
    adding = sa.text("INSERT INTO contents VALUES (:digest, :packed) ON CONFLICT DO NOTHING")
    op.get_bind().execute(adding, {"digest": digest, "packed": zlib.compress(content, 1)})
    return digest


def _students() -> list[Row]:
    references: dict[int, dict[str, str]] = defaultdict(dict)
    for row in sorted(_read("SELECT * FROM old_identities"), key=lambda row: row["key"]):
        references[row["student_id"]][row["key"]] = row["name"]
    return [
        {
            "id": row["id"],
            "name": row["name"],
            # Under anonymous marking, a name was a single word such as "Participant".
            "is_named": " " in row["name"]
            and (bool(row["enrolled"]) or any(k.startswith(NAMED_BY_LMS) for k in own)),
            "enrolled": bool(row["enrolled"]),
            "removed": False,
            "keys": list(own),
            "references": own,
        }
        for row in _read("SELECT * FROM old_students ORDER BY id")
        if (own := references.get(row["id"]))
    ]


def _people() -> Iterable[Row]:
    return ({"id": one["id"], "kind": "Inherited", "fact": _json({"fields": one})} for one in _students())


def _directory() -> Iterable[Row]:
    return [{"version": secrets.token_hex(), "students": _json(_students())}]


def _steps() -> Iterator[Row]:
    for row in _read("SELECT * FROM old_changes ORDER BY id"):
        row["reference"] = row.pop("identity")
        yield row | {"kind": "earlier", "topics": "[]", "stands": True}


def _suites() -> Iterator[Row]:
    pinned = {row["name"]: row["pinned_id"] for row in _read("SELECT * FROM old_assignments")}
    for row in _one_at_a_time("old_suites"):
        state = "pinned" if row["id"] == pinned[row["assignment"]] else "abandoned"
        digest = _keep(bytes(row.pop("blob")))
        yield row | {"digest": digest, "state": state, "offered": True}


def _hand_ins() -> Iterator[Row]:
    files: dict[int, list[tuple[int, str, str]]] = defaultdict(list)
    for row in _one_at_a_time("old_files", "hand_in_id"):
        files[row["hand_in_id"]].append(
            (row["position"], json.loads(row["name"]), _keep(bytes(row["content"])))
        )
    for row in _read("SELECT * FROM old_hand_ins ORDER BY id"):
        detail = json.loads(row["detail"]) | {
            "origin": row["origin"],
            "flagged_late": bool(row["flagged_late"]),
        }
        if detail["source"]:
            detail["source"]["files"] = {name: digest for _, name, digest in sorted(files[row["id"]])}
        kept = ("id", "assignment", "fingerprint", "submitted_at", "sequence", "stored_at")
        yield {name: row[name] for name in kept} | {"detail": _json(detail)}


def _in_order_of_arrival() -> list[Row]:
    """A folder's attempts were in the order last seen, and Moodle's in the order first seen."""
    rows = _read(
        "SELECT h.id, assignment, origin, sheet_time, flagged_late, seen, identity, name "
        "FROM old_hand_ins h JOIN old_authors ON hand_in_id = h.id ORDER BY seen, identity"
    )
    from_moodle: dict[str, list[Row]] = defaultdict(list)
    for row in rows:
        if row["identity"].startswith("moodle/"):
            from_moodle[row["identity"]].append(row)
    ordered = []
    for row in rows:
        if (own := from_moodle.get(row["identity"])) is None:
            ordered.append(row)
        elif row is own[-1]:
            is_timed = all(one["sheet_time"] for one in own)
            attempts = sorted(own, key=lambda one: (one["sheet_time"] if is_timed else "", one["id"]))
            # The downloads' dates were not kept. These keep the order, and any real download is later.
            dated = [
                one | {"fetched_at": (LONG_AGO + timedelta(n)).isoformat()} for n, one in enumerate(attempts)
            ]
            ordered += dated + [one | {"sheet_time": None} for one in dated[:-1] if one["id"] == row["id"]]
    return ordered


def _arrivals() -> Iterator[Row]:
    for number, row in enumerate(_in_order_of_arrival(), 1):
        arrival = {"id": number, "hand_in_id": row["id"], "reference": row["identity"], "name": row["name"]}
        yield arrival | {
            "origin": row["origin"],
            "flagged_late": bool(row["flagged_late"]),
            "alone": False,
            "fetched_at": row.get("fetched_at"),
        }


def _listings() -> Iterator[Row]:
    """Groups from sheets, and worksheets' times. A group's time is listed for each member."""
    members = defaultdict(list)
    moodle_keys = {
        (row["key"].partition(":")[0], row["member"]): row["key"]
        for row in _read(
            "SELECT own.key, other.key AS member FROM old_identities own "
            "JOIN old_identities other ON other.student_id = own.student_id WHERE own.key LIKE 'moodle/%'"
        )
    }
    blank = {"after": 0, "group_name": None, "submitted_at": None}
    for row in _read("SELECT * FROM old_members"):
        if ":" not in row["group_name"]:
            assignment, member = row["assignment"], row["identity"]
            members[assignment, _squeezed(row["group_name"])].append(
                moodle_keys.get((f"moodle/{assignment}", member))
            )
            yield blank | {"assignment": assignment, "reference": member, "group_name": row["group_name"]}
    for number, row in enumerate(_in_order_of_arrival(), 1):
        if row["sheet_time"]:
            dated = {"assignment": row["assignment"], "after": number, "submitted_at": row["sheet_time"]}
            for reference in filter(
                None, members.get((row["assignment"], _squeezed(row["name"])), [row["identity"]])
            ):
                yield blank | dated | {"reference": reference}


def _squeezed(name: str) -> str:
    return "".join(filter(str.isalnum, name))


def _grades() -> Iterator[Row]:
    def numbers(mark: Row) -> list[Any]:
        known = [mark.get(name) for name in ("name", "status", "score", "max_score", "credit", "mistake")]
        return [*known, [], None]  # It has no behaviors, and is of no written answer.

    adding = sa.text(
        "INSERT INTO results (digest, status, score, numbers) VALUES (:digest, :status, :score, :numbers) RETURNING id"
    )
    ids: dict[str, int] = {}
    for row in _one_at_a_time("old_grades"):
        if (digest := _keep(row["result"].encode())) not in ids:
            marks = json.loads(row["result"]).get("marks", [])
            summary = {
                "marks": [numbers(mark) for mark in marks],
                "before_hidden": [
                    numbers(mark["before_hidden"]) for mark in marks if mark.get("before_hidden")
                ],
                "conditions": None,
                "missing_imports": [],
                "costly_imports": [],
                "is_like_starter": False,  # So the attempt that counted still does.
            }
            result = {
                "digest": digest,
                "status": row["status"],
                "score": row["score"],
                "numbers": _json(summary),
            }
            ids[digest] = op.get_bind().execute(adding, result).scalar_one()
        yield {name: row[name] for name in ("suite_id", "hand_in_id", "graded_at")} | {
            "result_id": ids[digest]
        }


def _decisions() -> Iterator[Row]:
    def decision(assignment: str, key: str, kind: str, value: Any, subject: str = "") -> Row:
        return {
            "assignment": assignment,
            "kind": kind,
            "student": _json([key]),
            "subject": subject,
            "value": _json(value),
        }

    for row in _read("SELECT * FROM old_extensions ORDER BY id"):
        yield decision(row["assignment"], row["identity"], "extension", row["until"])
    for row in _read("SELECT * FROM old_overrides ORDER BY id"):
        value = {name: row[name] for name in ("score", "max_score", "automatic", "reason")}
        yield decision(row["assignment"], row["identity"], "override", value, row["exercise"])
    linked = defaultdict(list)
    for row in _read("SELECT * FROM old_members"):
        if ":" in row["group_name"]:  # A group that was linked by hand is named by a key.
            linked[row["assignment"], row["group_name"]].append([row["identity"]])
    for (assignment, key), members in linked.items():
        yield decision(assignment, key, "group", members)


def _settings() -> Iterator[Row]:
    """Each assignment had a whole policy. It keeps what differs from the shared one."""
    policies: dict[str, Row] = defaultdict(dict)
    for row in _read("SELECT * FROM old_policies"):
        own = policies[row["assignment"]]
        for name, value in json.loads(row["rules"]).items():
            own |= (
                {f"{name}.{part}": one for part, one in value.items()}
                if isinstance(value, dict)
                else {name: value}
            )
    shared = policies[""]
    for assignment, own in policies.items():
        for name in {**shared, **own}:
            value = own.get(name, DEFAULTS.get(name, 0 if name.startswith("late.") else None))
            if not assignment or value != shared.get(name):
                yield {"assignment": assignment, "name": name, "is_set": True, "value": _json(value)}


def _tokens() -> Iterator[Row]:
    for row in _read("SELECT * FROM old_tokens"):
        row["reference"] = row.pop("identity")
        yield row | {"is_assistant": False}


def _uploads() -> Iterator[Row]:
    digests = {
        r["upload_id"]: _keep(bytes(r["content"])) for r in _one_at_a_time("old_upload_files", "upload_id")
    }
    for row in _read("SELECT * FROM old_uploads ORDER BY id"):
        row["reference"] = row.pop("identity")
        yield row | {"digest": digests[row["id"]]}
