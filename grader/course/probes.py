"""Ready-made probes."""

from grader.course.declarations import Function
from grader.values import Probe


def changed_argument(function: Function, place: int = 0) -> Probe:
    """Sees the argument at `place` after a call of `function`, which is to change it.

    For example:

        Exercise(clip, 2, task, cases=vectors, probe=changed_argument(clip))
    """
    return Probe.from_source(f"""
        def after_{function.__name__}(work, *arguments, **keywords):
            work.{function.__name__}(*arguments, **keywords)
            return arguments[{place}]
    """)


def printed_by(function: Function) -> Probe:
    """Sees the text that a call of `function` prints.

    For example:

        Exercise(greet, 2, task, cases=names, probe=printed_by(greet), compare=SameText())
    """
    return Probe.from_source(f"""
        def printed_by_{function.__name__}(work, *arguments, **keywords):
            import contextlib, io
            with contextlib.redirect_stdout(io.StringIO()) as printed:
                work.{function.__name__}(*arguments, **keywords)
            return printed.getvalue()
    """)
