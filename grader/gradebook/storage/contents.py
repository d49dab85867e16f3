"""Files, suites and results, each stored once under the digest of its bytes."""

import hashlib
import zlib
from collections.abc import Collection, Iterable

from sqlalchemy import Connection, bindparam, insert, select

from grader.gradebook.storage.tables import chunks, contents

_ASKED = contents.c.digest.in_(bindparam("digests", expanding=True))
_KNOWN = select(contents.c.digest).where(_ASKED)
_LOAD = select(contents).where(_ASKED)
_ADD = insert(contents)


def digest_of(content: bytes) -> str:
    """The name that these bytes are stored under."""
    return hashlib.sha256(content).hexdigest()


def keep(connection: Connection, some: Iterable[bytes]) -> list[str]:
    """Returns their digests."""
    given = [(digest_of(content), content) for content in some]
    new = dict(given)
    for digests in chunks(list(new)):
        for known in connection.scalars(_KNOWN, {"digests": digests}).all():
            del new[known]
    if new:
        connection.execute(_ADD, [{"digest": key, "packed": zlib.compress(new[key], 1)} for key in new])
    return [digest for digest, _ in given]


def load(connection: Connection, digests: Collection[str]) -> dict[str, bytes]:
    """By digest. One that is not stored is left out."""
    return {
        digest: zlib.decompress(packed)
        for some in chunks(list(digests))
        for digest, packed in connection.execute(_LOAD, {"digests": some})
    }


def load_one(connection: Connection, digest: str) -> bytes:
    """The bytes under a digest that is stored."""
    return load(connection, [digest])[digest]
