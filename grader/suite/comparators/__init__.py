"""When a result is right. Comparators are data, so a stored suite marks without the course's files."""

from grader.suite.comparators.base import AnyComparator, Comparator
from grader.suite.comparators.chance import Accuracy, SameDistribution
from grader.suite.comparators.close import Close, UpToSign, exact
from grader.suite.comparators.expectations import Expectation, Expectations
from grader.suite.comparators.ladder import explain_shape, family_of, kind_of, shaped_like
from grader.suite.comparators.others import Between, Choice, SameForm, SamePartition, SameText
from grader.suite.comparators.own import Check, OwnComparator
from grader.suite.comparators.parts import eigenpairs, parts

__all__ = [
    "Accuracy",
    "AnyComparator",
    "Between",
    "Check",
    "Choice",
    "Close",
    "Comparator",
    "Expectation",
    "Expectations",
    "OwnComparator",
    "SameDistribution",
    "SameForm",
    "SamePartition",
    "SameText",
    "UpToSign",
    "eigenpairs",
    "exact",
    "explain_shape",
    "family_of",
    "kind_of",
    "parts",
    "shaped_like",
]
