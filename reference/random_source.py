"""The lessons' random numbers. Starter files carry a copy of `generator`, so it must stand alone."""

from collections.abc import Callable


def generator(seed: int) -> "Callable[[], float]":
    """Returns a function that gives the next number in [0, 1) each time it is called."""
    # Scramble the seed first, so that neighboring seeds give unrelated sequences.
    state = int(seed)
    for shift, multiplier in ((16, 2246822507), (13, 3266489909), (16, 1)):
        state = (state ^ (state >> shift)) * multiplier % 2**32

    def next_number() -> float:
        nonlocal state
        state = (1664525 * state + 1013904223) % 2**32
        return state / 2**32

    return next_number
