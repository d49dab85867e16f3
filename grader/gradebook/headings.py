"""What a sheet's columns are called, in English, Turkish and Norwegian and by each LMS."""

import re
from functools import lru_cache

from grader.gradebook.students import folded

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
    "grade": "grade, karakter, not",
    "maximum": "maximum grade, maksimum karakter, maks karakter, høyeste karakter, en yüksek not",
    "changeable": "grade can be changed, karakter kan endres, karakteren kan endres, not değiştirilebilir",
    "submitted": "last modified (submission), sist endret (innlevering), son düzenleme (gönderim)",
    "end": "end-of-line indicator",
}


def squeezed(heading: str) -> str:
    return re.sub(r"[\W_]+", "", folded(heading[:200]))


_ROLES = {squeezed(heading): role for role, known in _HEADINGS.items() for heading in known.split(",")}


@lru_cache(maxsize=4096)
def role_of(heading: str) -> str | None:
    return _ROLES.get(squeezed(heading))


def header_fit(row: list[str]) -> int:
    return len({role_of(cell) for cell in row} - {None})
