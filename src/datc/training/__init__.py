"""The one training loop, and what it needs: a device, data, randomness and losses."""
