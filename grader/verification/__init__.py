"""Holds a course to its lessons. Each section of `grader verify` is a function that yields `CheckResult`s."""
