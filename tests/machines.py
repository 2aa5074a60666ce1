"""Made-up recordings of machines, each with the first step and the stop of its true runs."""

import numpy as np


def record(rng, make_run, rests, n_runs=14):
    """`rests` is the range of the lengths between runs."""
    parts, runs = [np.zeros(rng.integers(*rests))], []
    for _ in range(n_runs):
        first, run = sum(map(len, parts)), make_run(rng)
        runs.append((first, first + len(run)))
        parts += [run, np.zeros(rng.integers(*rests))]
    return np.concatenate(parts), np.array(runs)


def compressor(rng):
    return 130 + 30 * np.exp(-np.arange(rng.integers(70, 95)) / 15)


def wash(rng):
    """A heater, a drum that turns and stops, a soak, more turning, and the spin."""
    turns = [np.tile([150, 170, 160, 0, 0], rng.integers(8, 16)) for _ in range(2)]
    heater, soak = np.full(rng.integers(25, 50), 2000), np.zeros(rng.integers(10, 25))
    return np.concatenate([turns[0][:15], heater, turns[0], soak, turns[1], np.full(20, 500.0)])


def dishes(rng):
    levels = [70, 2000, 70, 0, 70, 2000, 0, 40]
    return np.repeat(
        levels, rng.integers([10, 25, 50, 5, 20, 20, 15, 4], [15, 35, 70, 9, 30, 30, 25, 6])
    )


def pumping(rng):
    return np.full(rng.integers(30, 300), rng.uniform(40, 100))


def with_noise(rng, values, size=0.5):
    return values + rng.normal(0, size, values.shape)


def fridge(rng, noise=0.5):
    values, runs = record(rng, compressor, (150, 280))
    return with_noise(rng, values, noise), runs


def washer(rng):
    values, runs = record(rng, wash, (200, 3000))
    return with_noise(rng, values + 3), runs


def busy_washer(rng):
    values, runs = record(rng, wash, (90, 160))
    return with_noise(rng, values), runs


def dishwasher(rng):
    values, runs = record(rng, dishes, (400, 2500))
    return with_noise(rng, values), runs


def rinser(rng):
    """Few of its runs have pauses."""
    kinds = iter([wash, compressor, compressor] * 7)
    values, runs = record(
        rng, lambda rng: np.maximum(run := next(kinds)(rng), 400 * (run > 0)), (400, 900), 21
    )
    return with_noise(rng, values), runs


def busy_on_a_base_load(rng):
    values, runs = record(rng, lambda rng: np.full(rng.integers(250, 350), 70), (50, 90))
    return with_noise(rng, 500 + values), runs


def pump(rng):
    values, runs = record(rng, pumping, (40, 600), 25)
    return with_noise(rng, values, 1), runs


def press_in_shifts(rng):
    shifts = [record(rng, compressor, (15, 25), 12) for _ in range(4)]
    parts = [np.append(values, np.zeros(1500)) for values, _ in shifts]
    offsets = np.cumsum([0, *map(len, parts)])
    runs = [own + offset for (_, own), offset in zip(shifts, offsets, strict=False)]
    return with_noise(rng, np.concatenate(parts)), np.concatenate(runs)


def noisy(rng):
    return fridge(rng, noise=13)


def noiseless(rng):
    return fridge(rng, noise=0)


def drifting(rng):
    values, runs = fridge(rng)
    return values + np.linspace(0, 250, len(values)) + 25 * np.sin(
        np.arange(len(values)) / 400
    ), runs


def on_standby(rng):
    values, runs = fridge(rng)
    for stop, first in zip(runs[:-1:2, 1], runs[1::2, 0], strict=True):
        values[stop : rng.choice([first, stop + 110])] += 10
    return values, runs


def with_blips(rng):
    values, runs = fridge(rng)
    for stop in runs[:, 1]:
        values[stop + 40 :][: rng.integers(1, 6)] += 200
        values[stop + 90 :][: rng.integers(3, 25)] += 12
    values[20] = 50_000
    return values, runs


def with_gaps(rng):
    values, runs = fridge(rng)
    values[rng.random(len(values)) < 0.05] = np.nan
    values[runs[2, 0] + 20 :][:25] = values[runs[4, 1] + 10 : runs[6, 0] - 10] = np.nan
    return values, np.delete(runs, 5, axis=0)


def stuck_once(rng):
    values, runs = fridge(rng)
    values[runs[3, 0] : runs[7, 1]] = with_noise(rng, np.full(runs[7, 1] - runs[3, 0], 130))
    return values, np.vstack([runs[:3], [runs[3, 0], runs[7, 1]], runs[8:]])


def pressure(rng):
    values, runs = record(rng, compressor, (300, 600))
    return with_noise(rng, 600 - values), runs


def vibrating(rng):
    values, runs = record(rng, lambda rng: np.ones(rng.integers(300, 600)), (300, 900))
    return with_noise(rng, 9.8 + values * np.sin(0.9 * np.arange(len(values))), 0.03), runs


def several_channels(rng):
    """The room's temperature, the mains, and a heater and a motor that are metered apart."""
    values, runs = record(rng, wash, (400, 2000))
    room, is_heating = 20 + rng.normal(0, 0.02, len(values)).cumsum(), values > 1000
    channels = [room, np.full(len(values), 230), values * is_heating, values * ~is_heating]
    return with_noise(rng, np.array(channels)), runs


MACHINES = [
    *(rinser, busy_on_a_base_load),
    *(fridge, washer, busy_washer, dishwasher, pump, press_in_shifts, noisy, noiseless, drifting),
    *(on_standby, with_blips, with_gaps, stuck_once, pressure, vibrating, several_channels),
]
