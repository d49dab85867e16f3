"""The gradebook's students. Two records are one student when they share an id and nothing contradicts it,
or when the instructor links them. A name alone joins nobody.
"""

import unicodedata
from collections import defaultdict
from collections.abc import Iterable
from itertools import combinations

from grader.errors import Advice, GraderError, Remedy
from grader.gradebook.people import matching
from grader.gradebook.people.facts import Edit, Fact, Inherited, Join, Mention, Removal, Split
from grader.gradebook.people.student import Student, differ, is_unique, key_in
from grader.identity import PERSONAL_KINDS, folded, kind_of, make_key, name_words, storable, value_of


class Directory:
    def __init__(self, students: Iterable[Student] = ()) -> None:
        self.students: dict[int, Student] = {}
        """By id, with those who were removed."""
        self.owners: dict[str, Student] = {}
        """By reference."""
        self._references: dict[str, list[str]] = defaultdict(list)
        """By key. A folder's is in lower case, as the ids are that it may be named by."""
        self._by_name: dict[tuple[str, ...], set[int]] | None = None
        """The ids of all who have had a name, by its words. Few readers need it, so it is made on first use."""
        for student in students:
            self._adopt(student)

    @property
    def present(self) -> list[Student]:
        return [student for student in self.students.values() if not student.removed]

    def namesakes(self, name: str) -> list[Student]:
        """Those whose name has the same words, in any order and case. Some may have been removed."""
        if self._by_name is None:
            by_name = defaultdict(set)
            for student in self.students.values():
                by_name[name_words(student.name)].add(student.id)
            self._by_name = by_name
        words = name_words(name)
        once_had_it = (self.students.get(number) for number in sorted(self._by_name.get(words, ())))
        return [student for student in once_had_it if student and name_words(student.name) == words]

    def first_owner(self, references: Iterable[str]) -> Student | None:
        """The student of the first of these references that is anyone's."""
        return next((self.owners[one] for one in references if one in self.owners), None)

    def holders(self, key: str) -> list[Student]:
        """Everyone who has been known by this key."""
        owners = map(self.owners.__getitem__, self._references.get(_indexed(key), ()))
        return list({owner.id: owner for owner in owners}.values())

    def find(self, text: str) -> Student:
        """The student whom the instructor means by a key, an id, an email address or a whole name."""
        found = self._meant(text, self.present)
        if len(found) == 1:
            return found[0]
        if found:
            raise GraderError(f"{text!r} fits several students. Name one by their key: {_listed(found)}.")
        if gone := self._meant(text, list(self.students.values())):
            raise GraderError(Advice(f"{gone[0].name} was removed.", Remedy.SEE_HISTORY))
        words = name_words(text)
        near = [s for s in self.present if words and all(word in folded(s.name) for word in words)]
        cause = f"The gradebook has no student {text!r}."
        if near:
            raise GraderError(f"{cause} Did you mean {_listed(near[:5])}?")
        if not any(student.enrolled for student in self.present):
            cause += " It has no roster yet, so it lacks email addresses, and those who have not handed in."
            raise GraderError(Advice(cause, Remedy.READ_SHEET))
        raise GraderError(Advice(cause, Remedy.SEE_STUDENTS))

    def knows(self, text: str) -> bool:
        """Whether `text` fits anyone at all."""
        return bool(self._meant(text, list(self.students.values())))

    def _meant(self, text: str, among: list[Student]) -> list[Student]:
        """Those whom the most exact reading of `text` fits."""
        text = storable(unicodedata.normalize("NFC", text.strip()))
        words, values = name_words(text), (text, text.lower())
        return (
            [s for s in among if text in s.keys]
            or [s for s in among if s.name == text or any(value_of(key_in(k)) in values for k in s.keys)]
            or [s for s in among if any(text == r or value_of(key_in(r)) in values for r in s.references)]
            or [s for s in among if words and name_words(s.name) == words]
        )

    def recognize(self, mention: Mention) -> list[Student]:
        """Those whom a mention names, without changing anything. Several are about to become one."""
        matched = {
            reference: holder
            for reference in mention.references
            for holder in self._candidates(reference)
            if matching.is_meant(holder, reference, mention, self.namesakes)
        }
        found = list({student.id: student for student in matched.values()}.values())
        # A number neither joins two people nor keeps them apart where other ids speak.
        ids = [[k for k in keys if is_unique(k)] for keys in (mention.references, *(s.keys for s in found))]
        if found and any(differ(*pair) for pair in combinations(ids, 2)):
            own = matched.get(mention.references[0])
            return [own] if own else []
        return found + [student for student in self._named_by_id(mention) if student not in found]

    def _candidates(self, reference: str) -> list[Student]:
        if reference in self.owners:
            return [self.owners[reference]]
        return [] if is_unique(reference) else self.holders(key_in(reference))[::-1]

    def _named_by_id(self, mention: Mention) -> list[Student]:
        """A folder that is named by one student's email address, username or number is theirs."""
        first = mention.references[0]
        if mention.source == "hand_in":
            if kind_of(first) != "folder" or first in self.owners:
                return []
            owners = self._personal_owners(value_of(first))
            return owners if len(owners) == 1 else []
        values = [value_of(key_in(one)) for one in mention.references if kind_of(one) in PERSONAL_KINDS]
        return [
            folder
            for value in dict.fromkeys(values)
            for folder in self.holders(f"folder:{value}")
            if not folder.enrolled and not self._personal_owners(value)
        ]

    def _personal_owners(self, value: str) -> list[Student]:
        owners = (owner for kind in PERSONAL_KINDS for owner in self.holders(make_key(kind, value)))
        return list({owner.id: owner for owner in owners}.values())

    def apply(self, number: int, fact: Fact) -> None:
        """A student whom the fact makes gets its `number` as id. A fact about nobody does nothing."""
        match fact:
            case Mention():
                self._mention(number, fact)
            case Join(first, second):
                one, other = self.first_owner(first), self.first_owner(second)
                if one and other:
                    self._join(one, other)
            case Split(reference) if reference in self.owners:
                self._split(number, reference)
            case Edit(references) if student := self.first_owner(references):
                self._edit(student, fact)
            case Removal(references, name):
                absent = Student(number, name, keys=[key_in(references[0])], references={references[0]: name})
                (self.first_owner(references) or self._adopt(absent)).removed = True
            case Inherited(fields):
                self._adopt(Student(**fields))

    def _adopt(self, student: Student) -> Student:
        self.students[student.id] = student
        self._index_name(student)
        for reference in student.references:
            self._index(reference, student)
        return student

    def _rename(self, student: Student, name: str) -> None:
        student.name, student.is_named = name, True
        self._index_name(student)

    def _index_name(self, student: Student) -> None:
        if self._by_name is not None:
            self._by_name.setdefault(name_words(student.name), set()).add(student.id)

    def _index(self, reference: str, student: Student) -> None:
        if reference not in self.owners:
            self._references[_indexed(key_in(reference))].append(reference)
        self.owners[reference] = student

    def _mention(self, number: int, mention: Mention) -> None:
        found = self.recognize(mention)
        if not found and mention.references[0] in self.owners:
            return  # Its own key is somebody else's.
        student = found[0] if found else self._adopt(Student(number, mention.name, mention.is_named))
        for other in found[1:]:
            student = self._join(student, other)
        if matching.takes_name(student, mention):
            self._rename(student, mention.name)
        for reference in mention.references:
            if self.owners.get(reference, student) is student:
                self._give(student, reference, mention)
        if mention.source != "hand_in" and mention.is_of_a_person:
            student.enrolled = True
        if mention.source == "roster":
            student.removed = False

    def _give(self, student: Student, reference: str, mention: Mention) -> None:
        """Makes the reference the student's, and shows its key for them unless they have a better one."""
        key, kind = key_in(reference), kind_of(reference)
        is_new = all(key_in(own) != key for own in student.references)
        is_contested = not is_unique(key) and any(other is not student for other in self.holders(key))
        student.references.setdefault(reference, mention.name)
        self._index(reference, student)
        if any(key_in(own) == key for own in student.keys):
            return
        if kind in ("email", "number") and student.value(kind):
            if not matching.corrects(student, kind, mention, is_new):
                return
            student.keys = [own for own in student.keys if kind_of(own) != kind]
        student.keys = sorted([*student.keys, reference if is_contested else key])

    def _join(self, first: Student, second: Student) -> Student:
        kept, gone = sorted((first, second), key=lambda student: (not student.enrolled, student.id))
        if kept is not gone:
            del self.students[gone.id]
            if gone.is_named and not kept.is_named:
                self._rename(kept, gone.name)
            kept.removed |= gone.removed
            kept.keys = sorted(kept.keys + gone.keys)
            kept.references |= gone.references
            self._adopt(kept)
        return kept

    def _split(self, number: int, reference: str) -> None:
        former, key = self.owners[reference], key_in(reference)
        taken = {one: name for one, name in former.references.items() if key_in(one) == key}
        if len(taken) == len(former.references):
            return
        shown = [own for own in former.keys if key_in(own) == key]
        former.references = {one: name for one, name in former.references.items() if one not in taken}
        former.keys = [own for own in former.keys if own not in shown] or [next(iter(former.references))]
        self._adopt(Student(number, taken[reference], keys=shown or [reference], references=taken))

    def _edit(self, student: Student, edit: Edit) -> None:
        if edit.name is not None:
            self._rename(student, edit.name)
        if edit.email is not None:
            key = make_key("email", edit.email)
            if self.owners.get(key, student) is student:
                self._give(student, key, Mention("roster", [key], student.name, True))
        if edit.enrolled is not None:
            student.enrolled, student.has_left = edit.enrolled, not edit.enrolled


def _indexed(key: str) -> str:
    return key.lower() if key.startswith("folder:") else key


def _listed(found: Iterable[Student]) -> str:
    return ", ".join(f"{student.key} ({student.name})" for student in found)
