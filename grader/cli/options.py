"""Options that several commands share."""

import os
from contextlib import closing
from pathlib import Path
from typing import TYPE_CHECKING

import click

if TYPE_CHECKING:
    from grader.course.handle import CourseHandle
    from grader.messages import Translator

DEFAULT_GRADEBOOK = "gradebook.db"
GRADEBOOK_BESIDE_NBGRADER = "lesson-grader.db"
LOCALE_VARIABLES = ("LANGUAGE", "LC_ALL", "LC_MESSAGES", "LANG")
LOCALE_LANGUAGES = {"tr": "tr", "nb": "nb", "no": "nb", "nn": "nb"}


def _remember(context: click.Context, option: click.Parameter, value: str | None) -> None:
    """Keeps the value for the whole run, so that the option may stand before or after the command."""
    if value is not None:
        context.meta[str(option.name)] = value


def plain_location(context: click.Context, option: click.Parameter, db: str) -> str:
    """A file by its path alone, so that the guards which compare paths know it for the gradebook."""
    is_default = context.get_parameter_source(str(option.name)) is click.core.ParameterSource.DEFAULT
    if is_default and db == DEFAULT_GRADEBOOK and _name_is_nbgraders():
        return GRADEBOOK_BESIDE_NBGRADER
    return db.removeprefix("sqlite:///")


def _name_is_nbgraders() -> bool:
    """nbgrader has a gradebook.db too, in its course's folder, or will make one there."""
    if Path(GRADEBOOK_BESIDE_NBGRADER).exists():
        return True
    if not Path(DEFAULT_GRADEBOOK).exists():
        return Path("nbgrader_config.py").exists()
    if not Path("source").is_dir() and not Path("nbgrader_config.py").exists():
        return False
    import sqlite3

    try:
        with closing(sqlite3.connect(f"file:{DEFAULT_GRADEBOOK}?mode=ro&immutable=1", uri=True)) as other:
            return bool(
                other.execute("SELECT 1 FROM sqlite_master WHERE name = 'submitted_notebook'").fetchone()
            )
    except sqlite3.Error:
        return False


def _xml_file(context: click.Context, option: click.Parameter, file: Path | None) -> Path | None:
    # `--junit pca.py` must not cost a student's work.
    if file and file.is_file() and file.stat().st_size and file.suffix.lower() != ".xml":
        raise click.BadParameter(f"{file} exists and is no .xml file, so it is not replaced.")
    return file


course_option = click.option(
    "--course",
    metavar="PATH_OR_NAME",
    expose_value=False,
    callback=_remember,
    help="A course folder, otter or nbgrader notebooks, or an installed course. Also $GRADER_COURSE.",
)
language_option = click.option(
    "--lang",
    type=click.Choice(["en", "tr", "nb"], case_sensitive=False),
    expose_value=False,
    callback=_remember,
    help="The language of what students read. The default follows the locale.",
)
db_option = click.option(
    "--db",
    metavar="FILE_OR_URL",
    default=DEFAULT_GRADEBOOK,
    envvar="GRADER_DB",
    callback=plain_location,
    show_default=True,
    help="The gradebook: an SQLite file or a postgresql:// URL. Also $GRADER_DB.",
)
decimal_comma_option = click.option(
    "--decimal-comma", is_flag=True, help="CSV for Turkish and Norwegian spreadsheets: 17,5 and ;"
)
encoding_option = click.option("--encoding", help="Of a CSV sheet that is not Unicode, such as cp1254.")
force_option = click.option("--force", is_flag=True, help="Go ahead with what looks like a slip.")
incomplete_option = click.option(
    "--incomplete", is_flag=True, help="Go ahead while hand-ins wait to be graded or marked."
)
reason_option = click.option("--reason", default="", help="For the history. The student does not see it.")
json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON, and nothing else.")
junit_option = click.option(
    "--junit",
    type=click.Path(dir_okay=False, writable=True, path_type=Path),
    callback=_xml_file,
    help="Also write the results as JUnit XML, for a CI system.",
)
jobs_option = click.option(
    "--jobs", type=click.IntRange(1, 512), help="Hand-ins graded at once. The default is one for each core."
)
scheduler_option = click.option(
    "--scheduler", metavar="ADDRESS", help="Grade on this Dask cluster. Off loopback it must be tls://."
)
time_limit_option = click.option(
    "--time-limit",
    type=click.FloatRange(0, 86_400, min_open=True),
    metavar="SECONDS",
    help="Replaces every exercise's own time limit.",
)


def current_course() -> "CourseHandle":
    """The one that --course or $GRADER_COURSE names, or else the default."""
    from grader.course.loader import find_course

    return find_course(named_course())


def named_course() -> str | None:
    """What --course or $GRADER_COURSE says."""
    return click.get_current_context().meta.get("course") or os.environ.get("GRADER_COURSE")


def current_translator() -> "Translator":
    """For the language that --lang gives, or else the locale's."""
    from grader.messages import Translator

    language = click.get_current_context().meta.get("lang") or _locale_language()
    return Translator(language, current_course().catalogs)


def _locale_language() -> str:
    import locale

    # Windows sets none of the variables, and names its locales like "Turkish_Türkiye".
    name = next(filter(None, map(os.environ.get, LOCALE_VARIABLES)), None) or locale.getlocale()[0] or ""
    return LOCALE_LANGUAGES.get(locale.normalize(name.split("_")[0].split(" ")[0])[:2], "en")
