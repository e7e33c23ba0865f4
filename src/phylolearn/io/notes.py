"""The account of what became of a study's inputs."""

from typing import NamedTuple


class Note(NamedTuple):
    """One thing that was used, left out, repaired or matched loosely, and why."""

    topic: str  # tree, column, value, name, record, climate or model
    item: str
    outcome: str
    reason: str = ""
