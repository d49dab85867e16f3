"""When a key that two records share makes them one person, and whose word then counts."""

from collections.abc import Callable
from typing import TypeAlias

from grader.gradebook.people.facts import Mention
from grader.gradebook.people.student import Student, differ, is_unique, key_in
from grader.identity import kind_of, name_words, same_person

Namesakes: TypeAlias = Callable[[str], list[Student]]
"""Finds the students who have a name."""


def is_meant(holder: Student, reference: str, mention: Mention, namesakes: Namesakes) -> bool:
    """Whether a mention that gives `reference` is of `holder`, who has that key."""
    if is_unique(reference) and kind_of(reference) != "email":
        return True
    if _shared_keys(holder, mention) > 1:
        return True
    if kind_of(reference) == "email":
        return _is_their_address(holder, mention, namesakes)
    return reference in holder.references or _is_their_number(holder, mention)


def _is_their_address(holder: Student, mention: Mention, namesakes: Namesakes) -> bool:
    """A sheet may give someone a classmate's address by a slip. "Bob Smith" is still "Robert Smith"."""
    if mention.source == "hand_in" or not (holder.enrolled and holder.is_named and mention.is_named):
        return True
    if _has_their_name(holder, mention):
        return True
    if any(one.enrolled for one in namesakes(mention.name)):
        return False
    if mention.source == "sheet" and len(mention.references) == 1:
        return True  # The row is known by its address alone, and may have the name in another script.
    shares_a_word = not set(name_words(holder.name)).isdisjoint(name_words(mention.name))
    return shares_a_word and not differ(holder.keys, mention.references)


def _is_their_number(holder: Student, mention: Mention) -> bool:
    """Two sections may both count from 1, and a Moodle group may have a participant's number."""
    has_another_address = holder.email and any(kind_of(one) == "email" for one in mention.references)
    if holder.is_named and mention.is_named:
        return _has_their_name(holder, mention, forgive_typos=not has_another_address)
    return not has_another_address


def _has_their_name(holder: Student, mention: Mention, forgive_typos: bool = True) -> bool:
    keys = set(map(key_in, mention.references))
    earlier = (name for one, name in holder.references.items() if key_in(one) in keys)
    return any(
        same_person(name, mention.name, forgive_typos=forgive_typos) for name in {holder.name, *earlier}
    )


def _shared_keys(holder: Student, mention: Mention) -> int:
    return len(set(map(key_in, mention.references)).intersection(map(key_in, holder.references)))


def takes_name(student: Student, mention: Mention) -> bool:
    """A roster corrects a name, unless an address is all that says whose it is."""
    if not mention.is_named or not student.is_named:
        return mention.is_named
    if mention.source == "hand_in" or not student.enrolled:
        return mention.source != "hand_in"
    by_id = any(one in student.references and kind_of(one) != "email" for one in mention.references)
    is_sure = by_id or _shared_keys(student, mention) > 1 or _has_their_name(student, mention)
    return mention.source == "roster" and is_sure


def corrects(student: Student, kind: str, mention: Mention, is_new: bool) -> bool:
    """Whether the mention's address or number takes the place of the one that the student has."""
    if mention.source == "sheet":
        # A sheet's "ID" may only count its rows, and an LMS may still have an address that we corrected.
        return not student.enrolled or (kind == "email" and is_new)
    return mention.source == "roster"
