"""An instructor's otter or nbgrader notebooks as a course. They compile to the usual declarations."""
