"""Storing hand-ins and reading them back. One is somebody's attempt only while an arrival of it stands."""

import hashlib
import json
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

from sqlalchemy import Connection, Select, bindparam, insert, select

from grader.gradebook.people.facts import Mention
from grader.gradebook.storage import contents
from grader.gradebook.storage.steps import not_undone
from grader.gradebook.storage.tables import arrivals, chunks, hand_ins, now
from grader.intake.handin import HandIn

# Built once: making a statement takes longer than running it.
_KNOWN = select(hand_ins.c.fingerprint, hand_ins.c.id).where(
    hand_ins.c.assignment == bindparam("assignment"),
    hand_ins.c.fingerprint.in_(bindparam("fingerprints", expanding=True)),
)
_ADD, _ARRIVE = insert(hand_ins), insert(arrivals)


class Kept(NamedTuple):
    """A hand-in that is stored."""

    id: int
    hand_in: HandIn
    """Without its files."""
    originals: str | None


def fingerprint(assignment: str, hand_in: HandIn) -> str:
    """Equal for the same attempt, wherever it was found."""
    facts = [
        sorted(author.keys(assignment)[0] for author in hand_in.students),
        hand_in.source.digest if hand_in.source else str(hand_in.problem),
        hand_in.submitted_at and hand_in.submitted_at.isoformat(),
        hand_in.sequence,
    ]
    return hashlib.sha256(json.dumps(facts).encode()).hexdigest()


def keep(connection: Connection, assignment: str, batch: Sequence[HandIn]) -> list[Kept]:
    """Stores those that are new, and the files of all as they came. Give at most a thousand."""
    prints = [fingerprint(assignment, hand_in) for hand_in in batch]
    asked = {"assignment": assignment, "fingerprints": prints}
    ids = {row.fingerprint: row.id for row in connection.execute(_KNOWN, asked)}
    new = {print_: hand_in for print_, hand_in in zip(prints, batch, strict=True) if print_ not in ids}
    lists = [json.dumps(_digests(one.originals)).encode() if one.originals else None for one in batch]
    files = [content for one in batch for content in one.originals.values()]
    files += [content for one in new.values() if one.source for content in one.source.files.values()]
    files += [answer for one in new.values() if one.source for answer in one.source.answers.values()]
    contents.keep(connection, [*files, *filter(None, lists)])
    if new:
        connection.execute(_ADD, [_row(assignment, print_, hand_in) for print_, hand_in in new.items()])
        ids = {row.fingerprint: row.id for row in connection.execute(_KNOWN, asked)}
    return [
        Kept(
            ids[print_],
            hand_in.without_files(),
            contents.digest_of(listed) if listed else None,
        )
        for print_, hand_in, listed in zip(prints, batch, lists, strict=True)
    ]


def _digests(files: dict[str, bytes]) -> dict[str, str]:
    return {name: contents.digest_of(content) for name, content in files.items()}


def _row(assignment: str, print_: str, hand_in: HandIn) -> dict[str, Any]:
    apart: dict[str, Any] = dict.fromkeys(("submitted_at", "sequence", "originals", "fetched_at"), True)
    detail = hand_in.model_dump(exclude={"source": {"files", "answers"}, **apart})
    if hand_in.source:
        detail["source"]["files"] = _digests(hand_in.source.files)
        detail["source"]["answers"] = _digests(hand_in.source.answers)
    row = {"assignment": assignment, "fingerprint": print_, "stored_at": now(), "detail": detail}
    return row | {"submitted_at": hand_in.submitted_at, "sequence": hand_in.sequence}


def mentions(assignment: str, hand_in: HandIn) -> list[Mention]:
    """What the directory should learn of its authors."""
    return [Mention.of_author(author, assignment) for author in hand_in.students]


def arrive(
    connection: Connection, step: int | None, assignment: str, batch: Iterable[Kept], alone: bool = False
) -> None:
    """In this order. The directory must learn their `mentions` too."""
    rows = [
        {
            "step_id": step,
            "hand_in_id": number,
            "reference": author.references[0],
            "name": author.name,
            "origin": hand_in.origin,
            "flagged_late": hand_in.flagged_late,
            "alone": alone,
            "fetched_at": hand_in.fetched_at,
            "originals": originals,
        }
        for number, hand_in, originals in batch
        for author in mentions(assignment, hand_in)
    ]
    if rows:
        connection.execute(_ARRIVE, rows)


def that_stand(assignment: str) -> Select[Any]:
    """Selects the ids of an assignment's hand-ins that are somebody's attempts."""
    arrived = select(arrivals.c.hand_in_id).where(not_undone(arrivals))
    return select(hand_ins.c.id).where(hand_ins.c.assignment == assignment, hand_ins.c.id.in_(arrived))


def load(connection: Connection, ids: Sequence[int]) -> list[HandIn]:
    """With the files that are graded."""
    query = select(hand_ins)
    rows = {r.id: r for some in chunks(ids) for r in connection.execute(query.where(hand_ins.c.id.in_(some)))}
    sources = [row.detail["source"] for row in rows.values() if row.detail["source"]]
    lists = [source[part] for source in sources for part in ("files", "answers") if part in source]
    files = contents.load(connection, {digest for listed in lists for digest in listed.values()})
    for listed in lists:
        listed.update({name: files[digest] for name, digest in listed.items()})
    return [
        HandIn.model_validate({**row.detail, "submitted_at": row.submitted_at, "sequence": row.sequence})
        for row in map(rows.__getitem__, ids)
    ]


def first_originals(connection: Connection, hand_in_id: int) -> dict[str, bytes]:
    """Its files as they first came. An upgraded gradebook has none."""
    query = select(arrivals.c.originals).filter_by(hand_in_id=hand_in_id).order_by(arrivals.c.id)
    digest = next(filter(None, connection.scalars(query).all()), None)
    return originals(connection, digest) if digest else {}


def originals(connection: Connection, digest: str) -> dict[str, bytes]:
    """The files of an attempt as they came, by `Attempt.originals`."""
    listed: dict[str, str] = json.loads(contents.load_one(connection, digest))
    files = contents.load(connection, set(listed.values()))
    return {name: files[one] for name, one in listed.items()}
