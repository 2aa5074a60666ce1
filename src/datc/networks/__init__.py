"""Torch modules: encoders and the clustering layer on top of them."""
