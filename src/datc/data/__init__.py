"""Checked, uniform series from whatever form they arrive in. No torch here."""
