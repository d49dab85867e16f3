"""What the actions say, with the pages' names for things in place of a command's options and a file's settings."""

_WORKSHEET = "Read it on that assignment's Grading tab to use them."
_WORDS = {
    "--out-of": "“Out of”",
    "--column": "“Column”",
    "Add --assignment to use them.": _WORKSHEET,
    "Name it to use them.": _WORKSHEET,
    "`grader history`": "the History page",
    'Set timezone = "Europe/Oslo" or the like in the policy': "Choose a time zone on the Policy tab",
    "late.percent_per_day": "late penalty for each day (%)",
    "late.percent_per_hour": "late penalty for each hour (%)",
    "late.percent": "late penalty at once (%)",
    "late.max_percent": "late penalty at most (%)",
    "late.grace_minutes": "minutes of grace",
    "credit.mistake": "share for a known mistake",
    "credit.edge": "share if only edge cases fail",
    "hold_hidden =": "hold back hidden-case marks =",
    "out_of =": "total =",
}


def in_page_words(text: str) -> str:
    for theirs, ours in _WORDS.items():
        text = text.replace(theirs, ours)
    return text
