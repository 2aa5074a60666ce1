"""The front end in a browser, served on loopback."""
