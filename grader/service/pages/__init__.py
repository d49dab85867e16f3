"""The pages, one module for each. A new page's router goes into one of the lists below."""

from grader.service.pages import (
    exports,
    grading,
    history,
    marking,
    mistakes,
    own_work,
    people,
    policy,
    scores,
    signing_in,
    work,
)

PUBLIC = [signing_in.public]
FOR_ALL = [signing_in.router, own_work.router]
FOR_STAFF = [
    module.router for module in (scores, work, marking, mistakes, policy, grading, exports, people, history)
]
