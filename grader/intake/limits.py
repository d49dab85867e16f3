"""The stated limits of one hand-in. docs/limits.md lists them."""

from grader.messages import Message

MB = 1_000_000

MODULE_BYTES = 2 * MB
NOTEBOOK_BYTES = 50 * MB
NOTEBOOK_CELLS = 5_000
NOTEBOOK_BRACKETS = 1_000_000
"""Each list or object of its JSON costs far more memory than its bytes do."""
CODE_BYTES = 10 * MB
"""All the Python that is read, with notebooks counted without their outputs."""
DATA_BYTES = 5 * MB
"""All the data files that come along."""
ANSWER_TEXT_BYTES = MB // 10
ANSWER_IMAGE_BYTES = 10 * MB
ANSWER_PARTS = 200
"""Of one written answer: its cells, outputs and figures."""
ORIGINAL_BYTES = 50 * MB
"""What the gradebook keeps of the files as they came."""
ARCHIVE_BYTES = 250 * MB
UNPACKED_BYTES = 500 * MB
"""What archives unpack to, leaving out folders such as `.venv`."""
FILES = 5_000
FOLDER_DEPTH = 20
ARCHIVE_DEPTH = 3
ARCHIVED_NAMES = 100_000
"""With those in folders such as `.venv`."""
INDEX_BYTES = 16 * MB
"""A zip's list of names, which is parsed whole."""
CLASS_INDEX_BYTES = 100 * MB


class Refused(Exception):
    """A file or a hand-in cannot be used, for a reason that its student may read."""

    def __init__(self, cause: Message) -> None:
        super().__init__(cause)
        self.cause = cause
