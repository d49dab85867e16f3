"""What crosses the sandbox: typed values, code as data, their wire format, and how they are shown."""

from grader.values import budgets, inspections
from grader.values.code import Code, Imported, Made, fresh
from grader.values.encoding import decode, decode_shared, decode_untrusted, encode, encode_shared
from grader.values.kinds import (
    Array,
    Column,
    Labelled,
    Opaque,
    Plain,
    Sparse,
    Tensor,
    Thrown,
    Time,
    printable,
)
from grader.values.numbers import as_array, as_complex, as_numbers, is_definite, is_empty
from grader.values.plain import MAX_DEPTH, contents, count, first_opaque, to_plain
from grader.values.probes import Probe, step_of
from grader.values.showing import show, show_arguments

__all__ = [
    "MAX_DEPTH",
    "Array",
    "Code",
    "Column",
    "Imported",
    "Labelled",
    "Made",
    "Opaque",
    "Plain",
    "Probe",
    "Sparse",
    "Tensor",
    "Thrown",
    "Time",
    "as_array",
    "as_complex",
    "as_numbers",
    "budgets",
    "contents",
    "count",
    "decode",
    "decode_shared",
    "decode_untrusted",
    "encode",
    "encode_shared",
    "first_opaque",
    "fresh",
    "inspections",
    "is_definite",
    "is_empty",
    "printable",
    "show",
    "show_arguments",
    "step_of",
    "to_plain",
]
