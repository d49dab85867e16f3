"""Looks into a wrong function after it has been scored, in a child of its own that gets no hidden case."""
