"""Small data sets, and each baseline on settings that fit in a fraction of a second."""

import numpy as np
import torch

from datc.baselines import DEC, DTC, DTCR, IDEC, MDTC, SDCN, AutoCB, Schedule

METHODS = [DEC, IDEC, DTC, DTCR, SDCN, MDTC, AutoCB]
NARROW = {SDCN: {"widths": (16, 10)}, AutoCB: {"widths": (16, 10)}, DTCR: {"widths": (8, 4, 4)}}


def tiny(method, n_clusters=3, *, pretrain_steps=2, steps=2, **params):
    schedule = Schedule(pretrain_steps=pretrain_steps, pretrain_batch_size=16, steps=steps)
    model = method(n_clusters, schedule=schedule, device="cpu", random_state=0)
    if method is SDCN:  # its labels come from a branch that starts untrained
        schedule.learning_rate = 0.02
    return model.set_params(**NARROW.get(method, {}) | params)


def shapes(n=30, length=24, channels=1, noise=0.1, seed=0):
    """A wave, a ramp and a peak, with their labels."""
    t = np.linspace(0, 1, length)
    kinds = np.array([np.sin(4 * np.pi * t), 2 * t - 1, 1 - 4 * np.abs(t - 0.5)])
    y = np.arange(n) % 3
    X = kinds[y, None] + np.random.default_rng(seed).normal(0, noise, (n, channels, length))
    return X.astype(np.float32), y


def started(model, X):
    """The model's objective after pretraining, ready for its first step."""
    objective = model._objective(model._job(*model._start(X))[1])
    with torch.no_grad():
        objective.refresh()
    return objective


def all_values(objective):
    return objective.job.inputs.map(lambda batch: batch.values)


def snapshot(module):
    return torch.nn.utils.parameters_to_vector(module.parameters()).detach().clone()


def gradient_size(term, module):
    slopes = torch.autograd.grad(
        term, list(module.parameters()), retain_graph=True, materialize_grads=True
    )
    return float(sum(slope.abs().sum() for slope in slopes))
