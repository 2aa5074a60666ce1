"""Every number that the default model assumes. docs/default-model.md has the equations."""

# The kernel and the Gaussian process (1)
NOISE = 0.05  # variance of a membership about what its kernel neighbours predict
LEAST_NOISE, MOST_NOISE = 0.01, 2.0
OFFSET_VARIANCE = 0.3  # of each group's constant, by which a common kind is predicted more often
MAX_SUPPORT = 1500  # further series keep their answers, but the regression leaves them out
SPARE_SUPPORT = 750  # by which a warm start may exceed that

# A series' group by its features alone (2)
SHARPNESS = 4.5  # from regression scores to log odds, among three groups
SHARPNESS_SPREAD = 0.6  # of its logarithm
RIVALRY = 0.35  # how the sharpness grows with the logarithm of the number of groups
ATYPICAL = 0.08  # the chance that a series is of any group, whatever its features
MISSED = 0.25  # that holds where this share of the answers is not foretold, and scales with it
NEW_KIND = 0.3  # scales the chance that a series is of a kind without a group
NEW_KIND_RANGE = 1e-4, 0.6
NOVELTY = 4.0  # how fast that chance rises as the best score falls
SURE = 0.9  # the membership from which a series stands for its group

# The answers (3)
ERROR_RATE = 0.03
ERROR_STRENGTH = 20  # that rate counts as this many answers
MOST_ERRORS = 0.3
RATE_STRENGTH = 8  # as how many answers it counts for each of several annotators
WORST_RATE = 0.45  # of one of them, whose "same" then says next to nothing
RATE_ROUNDS = 4  # in which their rates and the groups take turns
CERTAIN = 1e-12  # the error rate of an answer that was declared or confirmed
NEW_KINDS_ALIKE = 0.5  # the chance that two series of new kinds are of the same one
ROUNDS = 3  # in which features and answers take turns
SWEEPS = 4  # over the series whose likeliest groups break an answer

# The clusters of the data
SAMPLE = 1000  # series that they are fitted to and scored on, and more for many clusters
DIMENSIONS = 40
PLAIN_CODE = 0.3  # the weight of a view's own code beside its graph's, which has clearer clusters
TYPICAL_DECAY = 8.0  # with the cosine distance, of what a neighbour adds to a series' typicality
KMEANS_STEPS = 8
TREE_ROWS = 400  # of Ward's tree, which suggests their number
COUNT_COST = 0.1  # in silhouette, for the logarithm of that number
FEW_CLUSTERS, MOST_CLUSTERS = 24, 100  # more than a few are looked for while the fit improves
OWN_KIND = 0.5  # the chance of being a kind from which a cluster without answers stays a group

# The score (4)
COMPACTNESS = 25.0  # the weight of the logarithm of the scatter about the groups' centres
# It grows by this with each series asked about, or many answers would merge all groups that no
# answer sets apart: fewer groups are always a little easier to foretell.
COMPACTNESS_GROWTH = 0.2
COUNT_EXPONENT = 9.0  # the prior on the number of groups falls with this power of it
# For each group. An anchor is foretold for free, so many answers would else shatter the kinds.
GROUP_COST, MANY_ROWS = 0.5, 300  # in full once so many series were asked about
MISCOUNT = 8.0  # for each group more or fewer than a given number
TOKEN = 0.01  # of the mean size; a smaller group without a name does not count for that number
NEIGHBOURS_ALIKE = 0.35  # the chance that two groups, each the other's nearest, are one kind
RANK_DECAY = 0.75  # the power by which it falls with their ranks among each other's neighbours
GIVEN_ALIKE = 0.25  # scales that chance while there are no more groups than were given
TIME_TO_LOOK = 5  # answers for each group given, after which finding fewer is pointed out

# The search
RESOLUTIONS = 0.5, 0.9, 0.0  # for each start, the cosine below which a set opens its own group
VOTE = 1.5  # one answer, as a difference in cosine
SHAKE = 0.5  # the spread of the logarithm of a set's priority, in the second search
TRIES, QUICK_TRIES = 24, 6  # of moves, in a search and after a warm start's refit
TRIES_OF_A_KIND = 3
STRAY = 0.3  # the cosine distance from its anchor at which a set is tried as a group of its own
HOPELESS = -3.0  # a merge whose gain in score is estimated below this is not tried
SAME_KIND = 2.0  # log odds from the answers at which two groups are merged whatever the score
QUICK_MOVES = 3  # of that sort, after one answer
MOST_NEW = 8  # answers that a warm start takes in at once
GROWTH = 1.25  # of the answers, between two of its refits

# The views' weights (5)
WEIGHED_ROWS = 256  # to which they are fitted
WEIGHT_STRENGTH = 7.0  # their priors count as this many series
WEIGHT_UPDATES = 6
NEGLIGIBLE_WEIGHT = 0.01  # a view with less is not computed

# The paper's loss (6)
CLUSTERED = 128  # series without an answer, on which L1 is taken
CLUSTERED_WORTH = 0.25  # of each of them at equal weights of L1 and L2, in answers
BALANCE = 0.5  # mean sizes added to each cluster's in p, or a rare kind would swell

# Labels for series of any source
STUDENT_SUPPORT = 384
STUDENT_NOISE = 0.1
CENTRED_WEIGHT = 2.0  # scales the fitted weights of the centred views, beside the others' sum of 1
BIAS_CAUTION = 3  # series without a residual that each source is taken to have
SOURCE_SAMPLE = 300  # series by which a new source's usual one is found
LEAST_SPREAD = 0.4  # of a new source's embedding, against a fitted one's, for it to be centred

# Confidence (7)
# The log odds of a right label are a regression on five terms: 1; the log odds of the mean
# confidence by equation 2; the mean best score; the logarithm of the fitted error rate over its
# prior; and the share of the answers that are pairs.
# Fitted by `python benchmarks/honesty.py DATA terms --seeds 2 --folders ucr15 uea10 many6 beats`.
ACCURACY_TERMS = -0.48, 0.88, 0.93, -0.41, -0.07
ATYPICAL_ERRORS = 0.2  # the share of the errors that falls on series far from any boundary
PLACED_ERRORS = 0.4  # the error of a series that pairs place, against that of one not asked about
CREDIT = 6.0  # as how many checks the model's own estimate counts, after many answers
FEW_ANSWERS = 10  # at which it is half that
LEAST_ALIGNMENT = 3.0  # of answers and kernel, in standard errors, at which it is halved again
SHARPNESS_RANGE = 0.2, 40.0
CALIBRATED_VALUES = 2**16  # of the scores, to which the sharpness is fitted

# Which series to ask about
DOUBT_DECAY = 4.5  # with the margin between a series' two best groups
LEAST_DOUBT = 0.04  # or a region that is confidently wrong would never be asked about
LEAST_DOUBT_IF_HARD = 0.15  # for group questions, it follows the mean doubt up to this
CLEAR = 0.05  # the mean doubt below which the boundaries count as real
LEAST_DOUBT_IF_CLEAR = 0.004
RARITY, LEAST_SIZE = 0.6, 10  # the power of a group's size by which its doubt is then divided
PROBES = 128  # series at which the effect of an answer is measured
NEAR = 0.5  # the distance within which one series stands for another
MOST_UNSURE = 2  # answers about one series, after which it is not shown again
LOCALITY = 12.0  # how fast an answer stops bearing on a series as their distance grows
FAR = 0.7  # the distance beyond which an unsure answer says little
RETURN = 4.0  # scales the number of answers after which a region of unsure ones is tried again
REGION, LEAST_REGION = 0.02, 8  # of a failed check: its nearest series, as a share and a number
REGION_QUESTIONS = 2  # for each failed check, after which any that are left are let be
VISIT_EVERY, VISITS = 3, 2  # questions, and for each group, that look over a later month

# Asking again
AGAIN_AFTER = 2  # further answers, so that the person takes a fresh look
MOST_ANSWERS = 3  # about one series
AGAIN_NAMED = 3  # series with the name in question
AGAIN_RISK = 0.05  # of a wrong label, by which it must exceed the mean doubt

# Pair questions
PLACED = 0.8  # how sure of a series' group is sure enough to move on
WORTH_ASKING = 0.1  # the least chance of "same"
PATIENCE = 12  # questions about one series
SERIES_WORTH = 0.8  # the share of X that one more series sets right, times the answers so far
SMALL_GROUP = 0.1  # as a share of the mean group's size
READABLE = 0.3  # the least chance of a real answer for a series to stand for its group
EXEMPLARS = 6

# Corrections
CORRECTION_ROUNDS = 3  # of teaching what is still wrong
MOST_LESSONS = 64  # picked series of a group that one round takes on
CORRECTION_WORTH = 0.07  # of alike picks together, in answers; those of a new group are worth one
STAND_INS = 16  # of a group that one round takes on
STAND_IN_WORTH = 0.25
PARENT_SHARE, PARENT_PICKS = 0.25, 3  # of a new group's picks: either makes a group its parent
# The share of a parent's older answers, those least like a new part, that stay: the second number
# divided by the part's answers, and at least the first.
PART_STAYS, PART_CAUTION = 0.25, 0.75
PART_LEAD = 0.15  # in score, from which an older answer means the new part
PART_DOUBT = -0.1  # and from which it may
SPLIT_SAMPLE = 128  # of the parent's members, against which the picks are set
UNLIKE = 0.25  # the quantile of them that stands for the part that stays
SPLIT_CUT = 0.5  # where the parts meet, from the unlike members (0) to the typical pick (1)
SPLIT_CAUTION = 0.35  # is added to that, divided by the number of picks
FAIR_PICKS = 0.1  # picks that are not this much nearer to each other than to the rest stand for all
