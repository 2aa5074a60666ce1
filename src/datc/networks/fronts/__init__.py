"""Frozen layers that turn (n, channels, length) into (n, features), each blind to something else."""
