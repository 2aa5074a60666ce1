"""The named suites of data sets, and the margin that Huo et al. (2025) chose for each of theirs."""

SUITES = {
    "ucr18": (
        "ChlorineConcentration",
        "DistalPhalanxOutlineAgeGroup",
        "DistalPhalanxOutlineCorrect",
        "ECG200",
        "ECGFiveDays",
        "GunPoint",
        "Ham",
        "Herring",
        "MoteStrain",
        "OSULeaf",
        "Plane",
        "ProximalPhalanxOutlineAgeGroup",
        "ProximalPhalanxTW",
        "SonyAIBORobotSurface1",
        "SonyAIBORobotSurface2",
        "SwedishLeaf",
        "ToeSegmentation1",
        "TwoLeadECG",
    ),
    "uea10": (
        "BasicMotions",
        "ERing",
        "Epilepsy",
        "HandMovementDirection",
        "JapaneseVowels",
        "Libras",
        "NATOPS",
        "RacketSports",
        "StandWalkJump",
        "UWaveGestureLibrary",
    ),
    "bundled": ("ArrowHead", "BasicMotions", "GunPoint", "ItalyPowerDemand", "OSULeaf"),
}

# Picked by the best Rand index, so a result that uses them is tuned with labels.
PUBLISHED_DELTA = dict.fromkeys(SUITES["ucr18"], 1.0) | {
    "ECG200": 1.5,
    "ECGFiveDays": 2.0,
    "GunPoint": 2.0,
    "MoteStrain": 2.0,
    "ToeSegmentation1": 2.0,
}
