"""All that the posterior assumes before any answer. docs/default-model.md has the equations."""

# The Gaussian process (1)
NOISE = 0.05  # variance of a membership about what its kernel neighbours predict
OFFSET_VARIANCE = 0.3  # of each group's constant, by which a common kind is predicted more often
WEIGHT_STRENGTH = 7.0  # the prior weights of the views count as this many series

# A series' group by its features alone (2)
SHARPNESS = 6.0  # from regression scores to log odds, among three groups
SHARPNESS_SPREAD = 0.5  # of its logarithm
ATYPICAL = 0.06  # the chance that a series is of any group, whatever its features
NEW_KIND = 0.3  # scales the chance that a series is of a kind without a group
NOVELTY = 4.0  # how fast that chance rises as the best score falls

# The answers (3)
ERROR_RATE = 0.03
ERROR_STRENGTH = 30  # that rate counts as this many answers
NEW_KINDS_ALIKE = 0.5  # the chance that two series of new kinds are of the same one

# The score (4)
COMPACTNESS = 40.0  # what halving the scatter about the groups' centres is worth, over log 2
COUNT_EXPONENT = 8.0  # the prior on the number of groups falls with this power of it
MISCOUNT = 3.0  # for each group more or fewer than a given number
NEIGHBOURS_ALIKE = 0.35  # the chance that two groups, each the other's nearest, are one kind

# Confidence and accuracy (6)
ATYPICAL_SPREAD = 1.2  # of the logarithm of that chance
UNSEEN = 0.3  # scales the share of series of kinds that no answer has shown
MISFIT = 0.25  # how far, in log odds, the accuracy may be from what the model itself expects
