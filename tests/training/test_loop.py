import numpy as np
import pytest
import torch

from datc.training.loop import Adam, train
from datc.training.run import Run


@pytest.mark.parametrize(
    ("ramp", "rates"),
    [
        (0.0, [1, 1, 1, 1, 1, 1]),
        (0.01, [1, 1, 1, 1, 1, 1]),
        (1 / 3, [0.5, 1, 1, 1, 1, 0.5]),
        (0.5, [1 / 3, 2 / 3, 1, 1, 2 / 3, 1 / 3]),
        (0.5, []),
    ],
)
def test_the_learning_rate_rises_and_falls_over_the_ramp(ramp, rates):
    # On a slope of 1, each step lowers the loss by its learning rate.
    height = torch.zeros((), requires_grad=True)
    run = Run(torch.device("cpu"), torch.float32, np.random.default_rng(0))
    optimiser = Adam([height], 1)
    train(lambda step: {"loss": 1 * height}, optimiser, range(len(rates)), run, "test", ramp=ramp)
    heights = [record["loss"] for record in run.history] + [height.item()]
    assert -np.diff(heights) == pytest.approx(rates, rel=1e-5)


def test_adam_takes_the_steps_of_torchs_own():
    def end_of(make):
        a, b, idle = (torch.linspace(1, 2, 3).requires_grad_() for _ in range(3))
        optimiser = make([{"params": [a, idle]}, {"params": [b], "lr": 0.3}], 0.1)
        for _ in range(5):
            optimiser.zero_grad()
            (a * b).sin().sum().backward()
            optimiser.step()
        return torch.stack([a, b, idle]).detach()

    torch.testing.assert_close(end_of(Adam), end_of(torch.optim.Adam))
