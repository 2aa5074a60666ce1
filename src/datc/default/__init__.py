"""The default model: views, their kernel, groups, questions and accuracy."""
