"""Questions, answers and what follows from them. No torch here."""
