"""From kernels and answers to groups, confidence and the accuracy interval."""
