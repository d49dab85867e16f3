"""How a service is set up. It needs no web library, so that `grader token` can use it."""

from urllib.parse import urlsplit

from grader.errors import GraderError
from grader.marking.addresses import is_loopback
from grader.model import Model

MB = 1_000_000
DOWNLOAD_BYTES = 2000 * MB
FORM_BYTES = 100_000


class Settings(Model):
    url: str
    """Where browsers reach the service."""
    assignments: tuple[str, ...]
    upload_bytes: int
    uploads_per_hour: int
    """For each student and assignment."""
    language: str | None = None
    """None follows each browser."""

    @property
    def is_secure(self) -> bool:
        return self.url.startswith("https:")

    @property
    def cookie(self) -> str:
        """Browsers share cookies between ports, and let no other host set one that starts with __Host-."""
        return f"{'__Host-' if self.is_secure else ''}grader-{urlsplit(self.url).port or 'session'}"


def public_url(text: str) -> str:
    """Checks the address that links will have: only a host, and with TLS unless it is this machine."""
    try:
        parts = urlsplit(text.strip().rstrip("/"))
        is_plain = parts.port != 0 and not (parts.path or parts.query or parts.fragment or parts.username)
    except ValueError:
        is_plain = False
    if not is_plain or not parts.hostname or parts.scheme not in ("http", "https"):
        raise GraderError(f"--url must be like https://grader.example.edu, with no path, not {text!r}.")
    if parts.scheme == "http" and not is_loopback(parts.hostname):
        raise GraderError(
            f"{text} would carry the students' links in clear text. Put a TLS proxy in front, and give its "
            "https:// address."
        )
    return f"{parts.scheme}://{parts.netloc.lower()}"


def link_for(url: str, token: str) -> str:
    """A browser keeps what follows # to itself, so it reaches no log, cache or Referer."""
    return f"{url}/sign-in#{token}"
