"""All that the posterior assumes before any answer. docs/default-model.md has the equations."""

# The Gaussian process (1)
NOISE = 0.05  # variance of a membership about what its kernel neighbours predict
OFFSET_VARIANCE = 0.3  # of each group's constant, by which a common kind is predicted more often
WEIGHT_STRENGTH = 7.0  # the prior weights of the views count as this many series

# A series' group by its features alone (2)
SHARPNESS = 4.5  # from regression scores to log odds, among three groups
SHARPNESS_SPREAD = 0.6  # of its logarithm
ATYPICAL = 0.08  # the chance that a series is of any group, whatever its features
MISSED = 0.25  # that holds where this share of the answers is not foretold, and scales with it
NEW_KIND = 0.3  # scales the chance that a series is of a kind without a group
NOVELTY = 4.0  # how fast that chance rises as the best score falls

# The answers (3)
ERROR_RATE = 0.03
ERROR_STRENGTH = 20  # that rate counts as this many answers
NEW_KINDS_ALIKE = 0.5  # the chance that two series of new kinds are of the same one

# The score (4)
COMPACTNESS = 25.0  # the weight of the logarithm of the scatter about the groups' centres
# It grows by this with each series asked about, or many answers would merge all groups that no
# answer sets apart: fewer groups are always a little easier to foretell.
COMPACTNESS_GROWTH = 0.2
COUNT_EXPONENT = 9.0  # the prior on the number of groups falls with this power of it
MISCOUNT = 8.0  # for each group more or fewer than a given number
NEIGHBOURS_ALIKE = 0.35  # the chance that two groups, each the other's nearest, are one kind
GIVEN_ALIKE = 0.25  # scales that chance while there are no more groups than were given
OWN_KIND = 0.5  # the chance of being a kind from which a cluster without answers stays a group

# Confidence and accuracy (6)
# The log odds of a right label are a regression on five terms: 1; the log odds of the mean
# confidence by equation 2; the share of "same" among the answers, less that of "different", halved;
# the logarithm of the fitted error rate over its prior; and, if the number of groups is not given,
# the share of the answers that are pairs.
ACCURACY_TERMS = -0.3, 0.8, 1.8, -1.0, -0.3
ATYPICAL_ERRORS = 0.2  # the share of the errors that falls on series far from any boundary
PLACED_ERRORS = 0.4  # the error of a series that pairs place, against that of one not asked about
MISFIT = 0.4  # how far those log odds may be off, after many answers
FEW_ANSWERS = 16  # at which it is twice that
FEW_MEMBERS = 4  # asked about, which halve the variance of a group about the others
UNSEEN = 0.12  # scales the share of series of kinds that no answer has shown
