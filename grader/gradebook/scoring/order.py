"""Which of a student's attempts is the last, where they come with no time or number, as a folder's and Moodle's do.

What is graded last is the last, unless the downloads' dates or a worksheet's times say otherwise.
"""

from dataclasses import dataclass, field
from datetime import datetime, timedelta

from grader.gradebook.scoring.download_dates import CLOCK_SLACK, DownloadDates
from grader.gradebook.scoring.records import Arrival
from grader.gradebook.scoring.standing import Attempt, Flag
from grader.identity import kind_of


@dataclass(slots=True)
class Order:
    """One student's attempts from one source, and what is known about the last of them."""

    downloads: DownloadDates
    attempts: list[Attempt] = field(default_factory=list)
    """Oldest first."""
    flags: set[Flag] = field(default_factory=set)
    is_sure: bool = True
    """Whether anything but the order of grading says that the last attempt is the last."""
    downloaded_at: datetime | None = None
    """The date of the download that the last attempt came in."""
    came_back: bool = False
    """Whether the last attempt is code that the student had handed in before another: A, B, and A again."""
    may_be_back: Attempt | None = None
    """Earlier code that was graded again. It counts only if a worksheet says that the student has handed in again."""

    @property
    def last(self) -> Attempt:
        return self.attempts[-1]

    @property
    def earlier(self) -> list[Attempt]:
        return self.attempts[:-1]

    def make_last(self, attempt: Attempt) -> None:
        """The doubts about the one that was last go with it."""
        self.attempts = [*(other for other in self.attempts if other is not attempt), attempt]
        self.may_be_back = None
        self.flags.clear()

    def place(self, attempt: Attempt, arrival: Arrival, is_new: bool) -> None:
        """Takes in an attempt that a download has brought, for the first time or again."""
        self.downloads.add(arrival)
        date = arrival.fetched_at
        gap = date - self.downloaded_at if date and self.downloaded_at else timedelta()
        is_older_download, is_newer_download = gap < -CLOCK_SLACK, gap > CLOCK_SLACK
        if self.attempts and attempt is self.last:
            self._confirm_last(date, is_newer_download)
        elif is_older_download and is_new:
            self.flags.add("older_download")
            self.attempts.insert(len(self.attempts) - 1, attempt)
        elif is_older_download:
            self.flags.add("older_seen_again")
        elif not (is_new or is_newer_download) and self._looks_outdated(attempt):
            self.flags.add("older_seen_again")
            self.may_be_back = attempt
        else:
            self._forget_times_of_later_work()
            self.make_last(attempt)
            self.downloaded_at, self.came_back = date, not is_new
            # A folder is what it holds now. An LMS's download may be an old one.
            self.is_sure = is_newer_download or arrival.alone or kind_of(attempt.reference) == "folder"

    def _confirm_last(self, date: datetime | None, is_newer_download: bool) -> None:
        if is_newer_download:
            self.flags.discard("changed_since_download")
        self.flags -= {"older_seen_again", "older_download"}
        self.downloaded_at = max(filter(None, (date, self.downloaded_at)), default=None)
        self.may_be_back = None

    def _looks_outdated(self, returned: Attempt) -> bool:
        """Whether code that comes back would cost points, against what the worksheets have said so far."""
        last = self.last
        is_older = returned.submitted_at and last.submitted_at and returned.submitted_at < last.submitted_at
        return bool(is_older) and (returned.raw_score or 0) < (last.raw_score or 0)

    def _forget_times_of_later_work(self) -> None:
        """New work has come. So a time from after an attempt's download was that work's, and not its own."""
        for attempt in self.attempts:
            time = attempt.submitted_at
            if time and self.downloads.side_of_newest(attempt, time) == "after":
                attempt.submitted_at = None
