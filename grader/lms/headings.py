"""What a sheet's columns are called, in English, Turkish and Norwegian and by each LMS."""

import re
from functools import lru_cache

from grader.identity import folded, name_words

ID_ROLES = ("id", "number", "login", "email")
NAME_ROLES = ("name", "first", "last")

_HEADINGS = {
    "name": "name, full name, student, student name, display name, navn, fullt navn, fullstendig navn, "
    "ad soyad, adı soyadı, ad ve soyad, adı ve soyadı, tam ad, tam adı, isim, isim soyisim, öğrenci, "
    "öğrenci adı soyadı, name surname",
    "first": "first name, given name, forename, first, fornavn, ad, adı, öğrenci adı",
    "last": "last name, surname, family name, last, etternavn, soyad, soyadı, soyisim, öğrenci soyadı",
    "email": "email, email address, mail, student email, e-post, e-postadresse, e-posta, e-posta adresi",
    "login": "username, login, login id, SIS login id, netid, brukernavn, kullanıcı adı",
    "number": "student number, student no, student nr, student id, id number, SIS user id, OrgDefinedId, "
    "sid, studentnummer, id-nummer, öğrenci no, öğrenci numarası, okul no, numara, kimlik numarası",
    "id": "id",
    "group": "group, group name, team, gruppe, grup",
    "identifier": "identifier, identifikator, kimlik, tanımlayıcı",
    "status": "status, durum",
    "due": "due date, son teslim tarihi, innleveringsfrist",
    "grade": "grade, karakter, not",
    "maximum": "maximum grade, maksimum karakter, maks karakter, høyeste karakter, en yüksek not",
    "changeable": "grade can be changed, karakter kan endres, karakteren kan endres, not değiştirilebilir",
    "submitted": "last modified (submission), sist endret (innlevering), son düzenleme (gönderim)",
    "graded": "last modified (grade), sist endret (karakter), son düzenleme (not)",
    "comments": "feedback comments, geribildirim yorumları",
    "end": "end-of-line indicator",
}
# These say which of a student's addresses or ids it is. "Advisor" or "parent" would make it somebody else's.
_QUALIFIERS = re.compile(
    r"\b(?:student|students|student's|your|university|uni|school|campus|college|institution|institutional"
    r"|primary|official|preferred|ogrenci|universite|kurumsal|okul)\b"
)
_REMARK = re.compile(r"[(\[][^()\[\]]*[^\W\d][^()\[\]]*[)\]]")
_ID_WORDS = re.compile(
    r"e?mail|epost|\be post|\bid\b|user ?(?:name|id)|login|brukernavn|kullanici|kimlik|matri[ck]"
    r"|(?:student|candidate|kandidat|ogrenci|registration|roll) ?(?:n[or]\b|num)"
)


def squeezed(text: str) -> str:
    """Only the letters and digits, without case or accents."""
    return re.sub(r"[\W_]+", "", folded(text[:200]))


_ROLES = {squeezed(heading): role for role, known in _HEADINGS.items() for heading in known.split(",")}


@lru_cache(maxsize=4096)
def role_of(heading: str) -> str | None:
    """What a column holds, if its heading is one that we know."""
    return _ROLES.get(squeezed(heading))


@lru_cache(maxsize=4096)
def qualified_role_of(heading: str) -> str | None:
    """The role of a name or id with more words to it: "Email address (university)", "Campus username"."""
    bare = _REMARK.sub("", folded(heading[:200]))
    role = role_of(bare) or role_of(_QUALIFIERS.sub("", bare))
    # "University name" is no student's name.
    return role if role in ID_ROLES or (role in NAME_ROLES and role_of(bare)) else None


def looks_like_id(heading: str) -> bool:
    """Whether the instructor may expect this column to tell students apart."""
    if (role_of(heading) or qualified_role_of(heading)) in ID_ROLES:
        return True
    return _ID_WORDS.search(re.sub(r"[\W_]+", " ", folded(heading[:200]))) is not None


def header_fit(row: list[str]) -> int:
    """How many kinds of column this row names."""
    return len({role_of(cell) or qualified_role_of(cell) for cell in row} - {None})


def mentions(title: str, assignment: str) -> bool:
    """Whether each word of an assignment's name is in a column's title."""
    return set(name_words(assignment)) <= set(name_words(title))
