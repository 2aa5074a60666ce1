"""The front end in a terminal: rich lays out the screen, and prompt_toolkit reads the keys."""
