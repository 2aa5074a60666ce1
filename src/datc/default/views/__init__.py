"""The default encoder's frozen part: ways to see series as alike, each giving unit codes."""
