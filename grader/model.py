"""The base of everything that crosses a boundary."""

from pydantic import BaseModel, ConfigDict


class Model(BaseModel):
    # Validators are built on first use, so a command pays only for the models it touches.
    model_config = ConfigDict(frozen=True, extra="forbid", defer_build=True)
