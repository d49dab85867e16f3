"""The tables. Rows are added, and point at the step that made them. Undoing a step voids its rows."""
