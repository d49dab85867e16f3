"""Tells a loop that never ends from one that is only slow, long before the time limit would."""
