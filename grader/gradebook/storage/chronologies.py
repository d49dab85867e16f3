"""Keeps each assignment's chronology. It follows from the whole class's records, and one student is read alone."""

from datetime import datetime

from sqlalchemy import Connection, bindparam, delete, insert, select

from grader.gradebook.scoring.records import Chronology
from grader.gradebook.storage.tables import chronologies

_STORED = select(chronologies.c.places).where(chronologies.c.assignment == bindparam("assignment"))


def store(connection: Connection, assignment: str, chronology: Chronology) -> None:
    """In place of the one that it had."""
    downloads = [
        [step, date and date.isoformat(), place, (step, date) in chronology.guessed]
        for (step, date), place in chronology.downloads.items()
    ]
    places = {"sheets": list(chronology.sheets.items()), "downloads": downloads}
    connection.execute(delete(chronologies).filter_by(assignment=assignment))
    connection.execute(insert(chronologies), {"assignment": assignment, "places": places})


def load(connection: Connection, assignment: str) -> Chronology:
    """An empty one, if no worksheet has been read."""
    found = Chronology()
    if places := connection.scalar(_STORED, {"assignment": assignment}):
        found.sheets = dict(places["sheets"])
        for step, date, place, is_guessed in places["downloads"]:
            key = step, datetime.fromisoformat(date) if date else None
            found.downloads[key] = place
            if is_guessed:
                found.guessed.add(key)
    return found
