"""What all estimators share: input checks, prediction, matching new data, and the model file."""
