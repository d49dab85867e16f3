"""The gradebook for a process with many threads."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager

from sqlalchemy import Connection, Engine

from grader.gradebook.book import Gradebook


class SharedGradebook(Gradebook):
    """Its writers queue. In SQLite they would poll at growing intervals, and the oldest would fare worst."""

    def __init__(self, engine: Engine, label: str) -> None:
        super().__init__(engine, label)
        self._writer = threading.Lock()

    @contextmanager
    def writing(self) -> Iterator[Connection]:
        with self._writer, super().writing() as connection:
            yield connection
