import pytest

from grader.actions.policies import changed
from grader.actions.policy_file import as_toml, read_settings
from grader.errors import GraderError
from grader.gradebook.scoring.policy import Policy
from tests.books import POINTS


def settings(text):
    return changed({}, read_settings(text.encode(), ["pca"]), {"pca": POINTS})


def read(text):
    return {"pca": Policy.of(settings(text), "pca")}


@pytest.mark.parametrize(
    "deadline",
    ['"2026-09-14 23:59"', "2026-09-14", "2026-09-14 23:59:00", "2026-09-14T21:59:00Z", '"14.09.2026 24:00"'],
)
def test_deadlines(deadline):
    policy = read(f'\ufefftimezone = "europe/oslo"\r\n[pca]\r\ndeadline = {deadline}')["pca"]
    assert policy.show_time(policy.deadline) == "2026-09-14 23:59 CEST"


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("[pac]", "Did you mean pca"),
        ("[pca]\ndeadlin = 1", "Did you mean deadline"),
        ("[pca.points]\ncovarience = 1", "Did you mean covariance"),
        ("late.per_day = 1", "Did you mean percent_per_day"),
        ("deadline = 2026-09-14", "belongs under an assignment"),
        ("[pca]\ndeadline = 2026-09-14", "has no zone"),
        ("timezone = 'Oslo'", "not a time zone"),
        ("timezone = 'Europe/Oslo'\n[pca]\ndeadline = '2026-10-25 02:30'", "clocks change"),
        ("credit.mistake = 50", "credit.mistake cannot be 50. A share is"),
        ("late.percent = nan", "late.percent"),
        ("late = 10", "Did you mean late.percent"),
        ("credit.mistake = 0,5", "not valid TOML"),
        ("[pca]\ndrop = ['covariance', 'reconstruct']", "no points"),
    ],
)
def test_a_fault_is_named(text, cause):
    with pytest.raises(GraderError, match=cause):
        read(text)


def test_what_is_printed_loads_again():
    typed = """timezone = "Europe/Oslo"\nout_of = 20\nlate = {percent = 2.5}\nhold_hidden = true
        [PCA]\ndeadline = "2026-10-25 02:30 +01:00"\ndrop = "covariance"\nout_of = "none"
        [PCA.points]\nreconstruct = 0.1"""
    stored = settings(typed)
    assert Policy.of(stored, "pca").out_of is None
    assert settings("\n".join(as_toml(stored))) == stored


@pytest.mark.parametrize("typed", ["2.5", "'2.5'", "'2,5 %'"])
def test_a_number_may_be_written_as_text(typed):
    assert read(f"late.percent = {typed}")["pca"].late.percent == 2.5
