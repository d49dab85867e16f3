"""The progress and outcome of the web service's long jobs, which any server on the gradebook can show."""

import time
from collections.abc import Collection
from datetime import datetime
from typing import Any, Literal

from sqlalchemy import insert, select, update

from grader.gradebook.storage.database import Database
from grader.gradebook.storage.tables import jobs, now
from grader.model import Model

LEASE_SECONDS = 30.0
INTERRUPTED = "The server stopped meanwhile. Start the job again: it goes on from where it was."


class Job(Model):
    id: int
    assignment: str
    title: str
    who: str
    started_at: datetime
    state: Literal["running", "done", "failed"]
    done: int
    total: int
    outcome: list[str]


def add(book: Database, assignment: str, title: str, who: str) -> int:
    """Records a job as running, and returns its id."""
    row = {"assignment": assignment, "title": title, "who": who, "started_at": now(), "state": "running"}
    with book.writing() as connection:
        begun = {"lease": time.time() + LEASE_SECONDS, "done": 0, "total": 0, "outcome": []}
        job_id: int = connection.execute(insert(jobs).returning(jobs.c.id), row | begun).scalar_one()
    return job_id


def change(book: Database, ids: Collection[int], **values: Any) -> None:
    """Any change renews the lease."""
    if ids:
        with book.writing() as connection:
            renewed = update(jobs).where(jobs.c.id.in_(ids)).values(lease=time.time() + LEASE_SECONDS)
            connection.execute(renewed.values(**values))


def latest(book: Database, most: int = 5, **where: str | int) -> list[Job]:
    """Newest first. One whose server has stopped is shown as failed."""
    with book.reading() as connection:
        query = select(*jobs.c[(*Job.model_fields, "lease")]).filter_by(**where)
        rows = connection.execute(query.order_by(jobs.c.id.desc()).limit(most))
        found = [row._asdict() for row in rows]
    for job in found:
        if job.pop("lease") < time.time() and job["state"] == "running":
            job.update(state="failed", outcome=[INTERRUPTED])
    return list(map(Job.model_validate, found))


def detail(book: Database, job_id: int) -> dict[str, Any]:
    """What a finished job has to show beyond its lines. It may be large."""
    with book.reading() as connection:
        return connection.scalar(select(jobs.c.detail).filter_by(id=job_id)) or {}
