"""How a value is shown to a student."""

import numpy as np

from grader.values.plain import Opaque, Plain, count, printable

MOST_SHOWN = 64


def show(value: Plain, digits: int = 6) -> str:
    """As Python would read it back, or by its size if it is long."""
    if isinstance(value, np.ndarray):
        if value.size > MOST_SHOWN or (value.size == 0 and value.ndim > 1):
            return f"<array {'×'.join(map(str, value.shape))}>"
        return show(value.tolist(), digits)
    if isinstance(value, list):
        if len(value) > MOST_SHOWN or count(value) > 2 * MOST_SHOWN:
            return f"<list ×{len(value)}>"
        return printable(f"[{', '.join(show(item, digits) for item in value)}]", 1000)
    if isinstance(value, float):
        text = f"{value + 0.0:.{digits}g}"
        return f"{text}." if text.lstrip("-").isdigit() else text
    return f"<{value.description}>" if isinstance(value, Opaque) else repr(value)
