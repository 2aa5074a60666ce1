"""Long recordings: cut into windows, and their labels joined into stretches. No torch here."""
