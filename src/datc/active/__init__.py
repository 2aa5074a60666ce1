"""Ask and tell: the interview, the encoders that learn from it and the strategies that steer it."""
