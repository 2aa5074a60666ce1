"""What any learner makes of the answers."""
