"""What crosses the sandbox: typed values, their wire format, and how they are shown."""

from grader.values.encoding import decode, decode_shared, decode_untrusted, encode, encode_shared
from grader.values.plain import (
    MAX_DEPTH,
    Array,
    Opaque,
    Plain,
    all_finite,
    as_numbers,
    count,
    fresh,
    printable,
    to_plain,
)
from grader.values.showing import show

__all__ = [
    "MAX_DEPTH",
    "Array",
    "Opaque",
    "Plain",
    "all_finite",
    "as_numbers",
    "count",
    "decode",
    "decode_shared",
    "decode_untrusted",
    "encode",
    "encode_shared",
    "fresh",
    "printable",
    "show",
    "to_plain",
]
