"""Runs the migrations inside the transaction that `database.migrate` was given."""

from alembic import context

from grader.gradebook.storage.tables import VERSION_TABLE, metadata

context.configure(
    connection=context.config.attributes["connection"],
    target_metadata=metadata,
    version_table=VERSION_TABLE,
    render_as_batch=True,
)
context.run_migrations()
