"""The manual's links lead somewhere, and it covers every command and every name that authors import."""

import inspect
import re

import click

import grader.course as authoring
from grader.cli import SECTIONS, grader
from tests.conftest import ROOT
from tests.manual.pages import BLOCK, MANUAL, SPAN, commands

PAGES = [*MANUAL.values(), ROOT / "CHANGELOG.md"]


def prose(page):
    return BLOCK.sub("", page.read_text("utf-8"))


def links(page):
    text = re.sub(r"`[^`]*`", "", prose(page))
    found = re.findall(r"\]\(([^)\s]+)\)", text) + re.findall(r'<img src="([^"]+)"', text)
    for link in found:
        if "://" not in link:
            path, _, anchor = link.partition("#")
            yield (page.parent / path).resolve() if path else page, anchor


def anchors(page):
    headings = re.findall(r"^#+ (.*)", prose(page), re.M)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def test_every_link_resolves():
    broken = [
        f"{page.name}: {target.name}#{anchor}"
        for page in PAGES
        for target, anchor in links(page)
        if not target.exists() or (anchor and anchor not in anchors(target))
    ]
    assert broken == []


def test_the_readme_leads_to_every_page():
    assert set(PAGES[1:]) <= {target for target, _ in links(PAGES[0])}


def test_every_command_and_option_that_is_named_exists():
    context, unknown = click.Context(grader), []
    for page in PAGES:
        for name, rest in re.findall(r"(?:^|`)grader ([a-z]+)([^`#\n]*)", page.read_text("utf-8"), re.M):
            if command := grader.get_command(context, name):
                options = {
                    one
                    for param in command.get_params(context)
                    for one in (*param.opts, *param.secondary_opts)
                }
                unknown += [(page.name, name, one) for one in {*re.findall(r"--[a-z-]+", rest)} - options]
            else:
                unknown.append((page.name, name))
    assert unknown == []


def test_help_lists_each_command_once_under_its_heading(run_grader):
    sections = re.findall(r"^(\w.*):\n((?:  .*\n)+)", run_grader("--help").stdout, re.M)
    listed = {title: tuple(re.findall(r"^  (\w+)", rows, re.M)) for title, rows in sections}
    assert listed == {"Options": (), **SECTIONS}
    names = [name for section in listed.values() for name in section]
    assert sorted(names) == grader.list_commands(click.Context(grader))


def test_every_command_has_an_example():
    shown = {
        name for page in MANUAL for line in commands(page) for name in re.findall(r"^grader (\w+)", line)
    }
    assert set(grader.list_commands(click.Context(grader))) - shown == set()


def test_every_name_and_field_that_authors_use_is_explained():
    declared = [authoring.Exercise, authoring.Answer, authoring.Assignment, authoring.Course]
    fields = {field for kind in declared for field in inspect.signature(kind).parameters}
    set_by_the_engine = {"unsolved", "file", "notebooks", "solution", "hidden_files"}
    code = " ".join(span for page in MANUAL.values() for span in SPAN.findall(prose(page)))
    assert {*authoring.__all__, *fields} - set_by_the_engine - set(re.findall(r"\w+", code)) == set()
