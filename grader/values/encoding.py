"""The wire format of plain values. It is MessagePack, so decoding never runs code.

Arrays, long whole numbers, complex numbers and `Opaque`s are extensions. A tuple, a set or a record is a
list that starts with a tag, which is an extension too.
"""

import struct
from collections import Counter
from collections.abc import Callable, Iterable
from typing import Any, NamedTuple

import msgpack
import numpy as np

from grader.values.code import Code, Imported, Made
from grader.values.kinds import (
    MAX_TEXT,
    Column,
    Labelled,
    Opaque,
    Plain,
    Sparse,
    Tensor,
    Thrown,
    Time,
    printable,
    record_fields,
)
from grader.values.plain import DTYPES, MAX_AXES, dtype_code
from grader.values.probes import Probe

_ARRAY, _OPAQUE, _SHARED, _WHOLE, _COMPLEX, _TAG = range(1, 7)
_COLLECTIONS = (tuple, set, frozenset)
# Suites hold these numbers, so a kind keeps its number for good.
_OF_RESULTS: dict[int, type] = dict(enumerate((*_COLLECTIONS, Time, Tensor, Sparse, Column, Labelled)))
_OF_COURSES: dict[int, type] = dict(enumerate((Thrown, Imported, Code, Made, Probe), 64))
_KINDS = _OF_RESULTS | _OF_COURSES
_TAGS = {kind: msgpack.ExtType(_TAG, bytes([number])) for number, kind in _KINDS.items()}

MOST_EQUAL_HASHES = 64
"""Python takes quadratic time over keys that share a hash, and a child can choose such keys."""


class _Tag(NamedTuple):
    kind: type


_READ_TAGS = {tag.data: _Tag(kind) for kind, tag in _TAGS.items()}


def _packable(value: Any) -> Any:
    kind = type(value)
    if isinstance(value, np.ndarray):
        code = dtype_code(value.dtype)
        # Eight bytes for each field keep the numbers aligned.
        header = struct.pack(f"<II{value.ndim}Q", code, value.ndim, *value.shape)
        return msgpack.ExtType(_ARRAY, header + value.astype(DTYPES[code], copy=False).tobytes())
    if kind is set or kind is frozenset:
        # In one order, so that the same suite is the same bytes.
        return [_TAGS[kind], *sorted(value, key=encode)]
    if kind in _TAGS:
        return [_TAGS[kind], *(value if kind is tuple else record_fields(value))]
    if kind is Opaque:
        return msgpack.ExtType(_OPAQUE, value.description.encode())
    if kind is int:
        return msgpack.ExtType(_WHOLE, value.to_bytes(value.bit_length() // 8 + 1, signed=True))
    if kind is complex:
        return msgpack.ExtType(_COMPLEX, struct.pack("<dd", value.real, value.imag))
    if isinstance(value, tuple):
        return list(value)  # A named tuple of the engine's own.
    if isinstance(value, np.generic):
        return value.item()
    raise TypeError(f"{kind.__name__} is no plain value")


def _from_extension(code: int, data: bytes) -> Plain:
    if code == _TAG:
        return _READ_TAGS[data]
    if code == _OPAQUE:
        return Opaque(printable(data[: 4 * MAX_TEXT].decode(errors="replace")))
    if code == _WHOLE:
        return int.from_bytes(data, signed=True)
    if code == _COMPLEX:
        return complex(*struct.unpack("<dd", data))
    dtype, axes = struct.unpack_from("<II", data)
    if code != _ARRAY or axes > MAX_AXES:
        raise ValueError("not an array")
    shape = struct.unpack_from(f"<{axes}Q", data, 8)
    return np.frombuffer(data, DTYPES[dtype], offset=8 + 8 * axes).reshape(shape)


def _from_list(items: list[Plain]) -> Plain:
    if not items or type(items[0]) is not _Tag:
        return items
    kind = items[0].kind
    return kind(items[1:]) if kind in _COLLECTIONS else kind(*items[1:])


def _unpack(data: bytes, extension: Callable[[int, bytes], Plain], **options: Any) -> Plain:
    try:
        options = {"list_hook": _from_list, "strict_map_key": False, **options}
        return msgpack.unpackb(data, ext_hook=extension, **options)
    except (
        struct.error,
        LookupError,
        OverflowError,
        RecursionError,
        TypeError,
        msgpack.UnpackException,
    ) as error:
        raise ValueError("malformed data") from error


def encode(value: Plain) -> bytes:
    return bytes(msgpack.packb(value, default=_packable, strict_types=True))


def decode(data: bytes) -> Plain:
    """Raises ValueError on anything malformed. Arrays are read-only."""
    return _unpack(data, _from_extension)


def _refuse_collisions(keys: Iterable[Plain]) -> None:
    if max(Counter(map(hash, keys)).values(), default=0) > MOST_EQUAL_HASHES:
        raise ValueError("too many keys with one hash")


def decode_untrusted(data: bytes, items: int) -> Plain:
    """Like `decode`, for `items` items in all and no code. Time and memory are linear in `data`."""
    open_tags = 0

    def spend(size: int) -> None:
        nonlocal items
        items -= max(size, 1)
        if items < 0:
            raise ValueError("too many items")

    def extension(code: int, content: bytes) -> Plain:
        nonlocal open_tags
        if code != _TAG:
            return _from_extension(code, content)
        open_tags += 1
        return _Tag(_OF_RESULTS[int.from_bytes(content)])

    def from_list(found: list[Plain]) -> Plain:
        nonlocal open_tags
        spend(len(found))
        if found and type(found[0]) is _Tag:
            open_tags -= 1
            if found[0].kind in (set, frozenset):
                _refuse_collisions(found[1:])
        return _from_list(found)

    def from_pairs(pairs: list[tuple[Plain, Plain]]) -> Plain:
        spend(2 * len(pairs))
        _refuse_collisions(key for key, _ in pairs)
        return dict(pairs)

    # Unpacking reserves room for the length that a list claims. Skipping proves the claims, and reserves none.
    reader = msgpack.Unpacker(max_buffer_size=len(data) + 1)
    reader.feed(data)
    try:
        reader.skip()
    except msgpack.UnpackException as error:
        raise ValueError("malformed data") from error
    limits = {"max_array_len": items, "max_map_len": items}
    value = _unpack(data, extension, list_hook=from_list, object_pairs_hook=from_pairs, **limits)
    if open_tags:
        raise ValueError("a tag that starts no list")
    return value


def encode_shared(value: Plain) -> bytes:
    """Like `encode`, with each distinct array written once."""
    places: dict[msgpack.ExtType, int] = {}

    def refer(item: Plain) -> Any:
        packable = _packable(item)
        if not isinstance(item, np.ndarray):
            return packable
        return msgpack.ExtType(_SHARED, places.setdefault(packable, len(places)).to_bytes(4))

    body = msgpack.packb(value, default=refer, strict_types=True)
    return encode([list(places), body])


def decode_shared(data: bytes) -> Plain:
    shared, body = decode(data)

    def extension(code: int, content: bytes) -> Plain:
        return shared[int.from_bytes(content)] if code == _SHARED else _from_extension(code, content)

    return _unpack(body, extension)
