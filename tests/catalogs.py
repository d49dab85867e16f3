"""Finds the messages that students read. `make catalogs` runs this to bring the .po files up to date."""

from pathlib import Path

from babel.messages import Catalog, extract, pofile

from grader.messages import LANGUAGES

ROOT = Path(__file__).parent.parent
CATALOGS = [(package, language) for package in ("grader", "exercises") for language in LANGUAGES[1:]]
METHODS = [("**.py", "python"), ("**.html", "jinja2")]


def file_of(package, language):
    return ROOT / package / "locale" / f"{language}.po"


def used(package):
    template = Catalog(project="lesson-grader")
    keywords = dict.fromkeys(("message", "translatable", "_"))
    for file, _, text, _, _ in extract.extract_from_dir(ROOT / package, METHODS, keywords=keywords):
        template.add(text, locations=[(file, None)])
    return template


def stored(package, language):
    with file_of(package, language).open("rb") as source:
        return pofile.read_po(source)


def update(package, language):
    catalog = stored(package, language)
    catalog.update(used(package), no_fuzzy_matching=True, update_creation_date=False)
    with file_of(package, language).open("wb") as target:
        pofile.write_po(target, catalog, width=110, ignore_obsolete=True, include_lineno=False)


if __name__ == "__main__":
    for catalog in CATALOGS:
        update(*catalog)
