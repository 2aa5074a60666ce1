"""Series turned into figures: plain lists and dicts that every front end can draw."""
