"""Asks a child whether the work keeps each exercise's rules, and lowers the mark of work that does not."""

from collections.abc import Collection, Mapping

from grader.marking.result import Mark
from grader.marking.wording import Places
from grader.messages import Message
from grader.sandbox.judge.requests import Batch, Request, Round
from grader.sandbox.judge.session import Session
from grader.suite import Suite
from grader.suite.rules import LONGEST_TIME_BUDGET, Rule, TimeBudget
from grader.values import Plain, budgets

BROKEN_RULE = "broken-rule"
ROOM = 2000
TIMING_SECONDS = 2 * budgets.TRIES * LONGEST_TIME_BUDGET

Seen = list[tuple[Rule, Plain]]
"""What the probes of an exercise's rules saw."""


class Rules:
    def __init__(self, suite: Suite) -> None:
        self._rules = [(exercise, rule) for exercise in suite.exercises for rule in exercise.rules]
        batches = [
            Batch(one.name, rule.probe(), [Request(given, {}, ROOM) for given in one.arguments_for(rule)])
            for one, rule in self._rules
        ]
        self._round = Round(batches)
        self._timed = {one.name for one, rule in self._rules if isinstance(rule, TimeBudget)}

    def inspect(
        self, session: Session, names: Collection[str], seconds: Mapping[str, float]
    ) -> dict[str, Seen]:
        """By exercise, for those in `names`. A probe that fails or is stopped has seen no breach."""
        wanted = [number for number, (exercise, _) in enumerate(self._rules) if exercise.name in names]
        seen: dict[str, Seen] = {}
        # The probe of a time budget stops the work itself, and must be left to finish its tries.
        seconds = {name: limit + TIMING_SECONDS * (name in self._timed) for name, limit in seconds.items()}
        for number, outcomes in session.run(self._round, wanted, seconds).items():
            exercise, rule = self._rules[number]
            if isinstance(outcomes, list):
                seen.setdefault(exercise.name, []).extend(
                    (rule, one) for one in outcomes if type(one) is tuple
                )
        return seen


def under_rules(mark: Mark, seen: Seen, places: Places) -> Mark:
    """The mark, with no more than the credit of any rule that is broken."""

    def locate(file: str, line: int) -> tuple[Message, str] | None:
        code = places.code(file, line) if 0 < line < 10**7 else ""
        return (places.name(file, line), code) if code else None

    broken = {id(rule): (rule, said) for rule, one in reversed(seen) if (said := rule.objection(one, locate))}
    if not broken:
        return mark
    most = round(mark.max_score * min(rule.credit for rule, _ in broken.values()), 9)
    is_faultless = mark.status in ("passed", "unmarked")
    changes: dict[str, object] = {
        "status": "wrong" if is_faultless else mark.status,
        "feedback": (*(said for _, said in reversed(broken.values())), *mark.feedback),
        "behaviors": (),  # A ruling on its results must not lift the rule.
        "before_hidden": mark.before_hidden and under_rules(mark.before_hidden, seen, places),
    }
    if most < mark.score or is_faultless:
        changes |= {"score": most, "credit": "mistake" if most else "none", "mistake": BROKEN_RULE}
    return mark.model_copy(update=changes)
