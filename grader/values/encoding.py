"""The wire format of plain values. It is MessagePack, so decoding never runs code."""

import struct
from collections.abc import Callable
from typing import Any

import msgpack
import numpy as np

from grader.values.plain import DTYPE_CODES, DTYPES, MAX_DEPTH, MAX_TEXT, Array, Opaque, Plain, printable

_ARRAY, _OPAQUE, _SHARED = 1, 2, 3


def _extension(value: Array | Opaque) -> msgpack.ExtType:
    if isinstance(value, Opaque):
        return msgpack.ExtType(_OPAQUE, value.description.encode())
    code = DTYPE_CODES[value.dtype.kind]
    # Eight bytes for each field keep the numbers aligned.
    header = struct.pack(f"<II{value.ndim}Q", code, value.ndim, *value.shape)
    return msgpack.ExtType(_ARRAY, header + value.astype(DTYPES[code], copy=False).tobytes())


def _from_extension(code: int, data: bytes) -> Array | Opaque:
    if code == _OPAQUE:
        return Opaque(printable(data[: 4 * MAX_TEXT].decode(errors="replace")))
    dtype, ndim = struct.unpack_from("<II", data)
    if code != _ARRAY or ndim > MAX_DEPTH:
        raise ValueError("not an array")
    shape = struct.unpack_from(f"<{ndim}Q", data, 8)
    return np.frombuffer(data, DTYPES[dtype], offset=8 + 8 * ndim).reshape(shape)


def _unpack(data: bytes, extension: Callable[[int, bytes], Plain], **options: Any) -> Plain:
    try:
        return msgpack.unpackb(data, ext_hook=extension, **options)
    except (struct.error, IndexError, OverflowError, TypeError, msgpack.UnpackException) as error:
        raise ValueError("malformed data") from error


def encode(value: Plain) -> bytes:
    return bytes(msgpack.packb(value, default=_extension))


def decode(data: bytes) -> Plain:
    """Raises ValueError on anything malformed. Arrays are read-only."""
    return _unpack(data, _from_extension)


def decode_untrusted(data: bytes, items: int) -> Plain:
    """Like `decode`, for lists of `items` items in all. Time and memory are linear in `data`."""

    def counted(found: list[Plain]) -> list[Plain]:
        nonlocal items
        items -= max(len(found), 1)
        if items < 0:
            raise ValueError("too many items")
        return found

    def refuse(_: object) -> None:
        raise ValueError("a map is no plain value")

    # Unpacking reserves room for the length that a list claims. Skipping proves the claims, and reserves none.
    reader = msgpack.Unpacker(max_buffer_size=len(data) + 1)
    reader.feed(data)
    try:
        reader.skip()
    except msgpack.UnpackException as error:
        raise ValueError("malformed data") from error
    limits = {"max_array_len": items, "max_map_len": 0}
    return _unpack(data, _from_extension, list_hook=counted, object_hook=refuse, **limits)


def encode_shared(value: Plain) -> bytes:
    """Like `encode`, with each distinct array written once."""
    places: dict[msgpack.ExtType, int] = {}

    def refer(item: Array | Opaque) -> msgpack.ExtType:
        return msgpack.ExtType(_SHARED, places.setdefault(_extension(item), len(places)).to_bytes(4))

    body = msgpack.packb(value, default=refer)
    return encode([list(places), body])


def decode_shared(data: bytes) -> Plain:
    arrays, body = decode(data)
    return _unpack(body, lambda _, place: arrays[int.from_bytes(place)])
