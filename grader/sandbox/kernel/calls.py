"""The Linux calls that Python has no wrapper for."""

import ctypes
import os
import struct
from typing import Any

PR_SET_PDEATHSIG, PR_SET_DUMPABLE, PR_SET_KEEPCAPS, PR_SET_SECCOMP, PR_SET_NO_NEW_PRIVS = 1, 4, 8, 22, 38
CAP_DAC_OVERRIDE, CAP_DAC_READ_SEARCH = 1 << 1, 1 << 2
CAPABILITY_VERSION = 0x20080522

_libc = ctypes.CDLL(None, use_errno=True)


def _call(function: Any, *arguments: Any) -> int:
    result: int = function(*(ctypes.c_long(a) if isinstance(a, int) else a for a in arguments))
    if result < 0:
        raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()))
    return result


def syscall(number: int, *arguments: Any) -> int:
    return _call(_libc.syscall, number, *arguments)


def prctl(option: int, first: Any, second: Any = 0) -> None:
    _call(_libc.prctl, option, first, second, 0, 0)


def install_filter(program: bytes) -> None:
    instructions = ctypes.create_string_buffer(program, len(program))
    prctl(PR_SET_SECCOMP, 2, struct.pack("HP", len(program) // 8, ctypes.addressof(instructions)))


def _capability_header() -> Any:
    return ctypes.byref((ctypes.c_uint32 * 2)(CAPABILITY_VERSION, 0))


def permitted_capabilities() -> int:
    sets = (ctypes.c_uint32 * 6)()
    _call(_libc.capget, _capability_header(), sets)
    return int(sets[1])


def keep_capabilities(mask: int) -> None:
    _call(_libc.capset, _capability_header(), (ctypes.c_uint32 * 6)(mask, mask))
