"""What students read: stored as a message id with its values, and translated when shown."""

import gettext
import io
from functools import cache
from pathlib import Path

from grader.model import Model

LANGUAGES = ("en", "tr", "nb")
ENGINE_CATALOGS = Path(__file__).parent / "locale"


class Message(Model):
    """`id` is the English text with `{placeholders}`, which is also its gettext id.

    For example:

        Message(id="Entry {place} is too small.", values={"place": 3})
    """

    id: str
    values: dict[str, "str | int | float | Message"] = {}  # noqa: RUF012

    def __str__(self) -> str:
        return Translator()(self)


def message(text: str, /, **values: str | int | float | Message) -> Message:
    """Give `text` as a literal, so that Babel can extract it. Floats are shown in the reader's notation.

    For example:

        message("The sum is {total}, but must be 1.", total=0.9)
    """
    return Message(id=text, values=values)


def translatable(text: str) -> str:
    """Marks a literal for extraction where it is translated later.

    For example:

        task = translatable("Return the mean of `x`.")
    """
    return text


@cache
def _catalog(file: Path) -> gettext.NullTranslations:
    from babel.messages import mofile, pofile

    compiled = io.BytesIO()
    with file.open("rb") as source:
        mofile.write_mo(compiled, pofile.read_po(source))
    compiled.seek(0)
    return gettext.GNUTranslations(compiled)


class Translator:
    """Shows messages in one language, from the engine's catalog and the course's `<language>.po`."""

    def __init__(self, language: str = "en", course_catalogs: Path | None = None) -> None:
        self.language = language
        files = [folder / f"{language}.po" for folder in (course_catalogs, ENGINE_CATALOGS) if folder]
        self._catalogs = [_catalog(file) for file in files if file.exists()]

    def __call__(self, said: Message) -> str:
        template = self.gettext(said.id)
        if not said.values:
            return template
        return template.format_map({name: self._show(value) for name, value in said.values.items()})

    def gettext(self, text: str) -> str:
        translations = (catalog.gettext(text) for catalog in self._catalogs if text)
        return next((found for found in translations if found != text), text)

    def number(self, value: float) -> str:
        """Six significant digits, with the language's decimal sign."""
        digits = f"{value:.6g}"
        if self.language == "en":
            return digits
        from babel.numbers import get_decimal_symbol

        return digits.replace(".", get_decimal_symbol(self.language))

    def out_of(self, score: float, most: float) -> str:
        return f"{self.number(score)} / {self.number(most)}"

    def _show(self, value: str | int | float | Message) -> str:
        if isinstance(value, Message):
            return self(value)
        return self.number(value) if isinstance(value, float) else str(value)
