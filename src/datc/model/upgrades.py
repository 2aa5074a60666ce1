"""What has changed since model files of format 1, so that they still open whole.

A constructor argument that was added since needs nothing here, as long as it has a default.
"""

RENAMED_CLASSES = {"Answer": "PairAnswer", "Judgement": "Answer"}  # by their names in format 1
# Of every fitted model, and of one with answers_:
ADDED_ATTRIBUTES = dict.fromkeys(
    ["reading_", "unfamiliar_", "checksum_", "_segments", "_smoothing"]
)
ADDED_TO_ACTIVE = dict.fromkeys(("accuracy_interval_", "cluster_accuracy_", "representatives_"))


def with_new_class_name(packed: dict) -> dict:
    """For each JSON object of a file of format 1."""
    if parts := packed.get("object"):
        parts[0] = RENAMED_CLASSES.get(parts[0], parts[0])
    return packed


def with_added_attributes(state: dict) -> dict:
    return ADDED_ATTRIBUTES | (ADDED_TO_ACTIVE if "answers_" in state else {}) | state
