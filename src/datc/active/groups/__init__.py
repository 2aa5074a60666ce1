"""Which series belongs to which group, given answers that may be wrong. All in closed form."""
