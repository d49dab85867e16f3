"""What can go wrong in the sandbox through no fault of the hand-in."""


class SandboxFault(Exception):
    """The sandbox failed, so the hand-in gets no score."""


class MissingLibrary(SandboxFault):
    """A library that the course promises is not installed. The text is its name."""


class DataChanged(SandboxFault):
    """A data file is not the one that the suite was built with."""
