"""Frozen layers from (n, channels, length) to (n, features), each blind to something else."""
