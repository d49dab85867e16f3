"""The credit rule: what share of its points a wrong answer keeps."""

from grader.marking.evidence import Evidence
from grader.marking.result import Credit

EDGE_CREDIT = 0.75


def credit_for(evidence: Evidence, for_mistake: float | None) -> tuple[Credit, float]:
    """`for_mistake` is the share of the mistake that was recognized, if one was."""
    if not evidence.ordinary(evidence.failed):
        return "edge", EDGE_CREDIT
    return ("mistake", for_mistake) if for_mistake else ("none", 0)
