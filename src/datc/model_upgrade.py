"""What has changed since model files of format 1, so that they still open whole.

A constructor argument that was added since needs nothing here, as long as it has a default.
"""

RENAMED_CLASSES: dict[str, str] = {}  # by the old name, which no class may take again
ADDED_ATTRIBUTES = {"reading_": None, "unfamiliar_": None}  # of every fitted model
