import numpy as np
import pytest
import torch
from pretended_gpu import PretendedGPU
from samples import answer, ari, default, published, waves

import datc

X, y = waves(40)
X = np.stack([X + y[:, None], X[::-1]], axis=1)
MODELS = [
    default(),
    default("auto", encoder__pool_size=30, strategy="random"),
    published(),
    published(strategy="informative"),
]


@pytest.fixture
def pretended(monkeypatch):
    monkeypatch.setattr(torch.cuda, "device_count", lambda: 1)
    with PretendedGPU() as gpu:
        yield gpu


def use_and_save(model, path):
    interview = datc.Interview(model.set_params(device="cuda", budget=5), X)
    answer(interview, y)
    interview.labels(), interview.groups()
    fitted = interview.finish()
    fitted.save(path)
    on_cpu = datc.load(path).set_params(device="cpu")
    np.testing.assert_allclose(on_cpu.predict_proba(X), fitted.predict_proba(X), atol=0.02)


@pytest.mark.parametrize("device", ["cuda:99", torch.device("cuda:99"), "tpu", "meta"])
def test_an_absent_device_is_a_clear_error(device):
    with pytest.raises(ValueError, match=r'Use .*"auto"'):
        default(device=device).fit(X)


def test_the_stand_in_notices_a_misplaced_tensor(pretended):
    there = torch.ones(3).to(torch.device("cuda"))
    with pytest.raises(RuntimeError, match="both devices"):
        there + torch.ones(3)
    with pytest.raises(TypeError, match="as an array"):
        there.sqrt().numpy()


@pytest.mark.parametrize("model", MODELS)
def test_every_tensor_is_on_the_device(pretended, model, tmp_path):
    use_and_save(model, tmp_path / "model.datc")
    assert pretended.n_operations > 1000


def test_the_default_has_no_convolution_for_cudnn_to_round_and_knows_its_own_series(pretended):
    model = default(device="cuda").fit(X)
    on_gpu = model.assess(X)
    assert "linear" in pretended.operations
    assert not [name for name in pretended.operations if "conv" in name or "lstm" in name]
    np.testing.assert_allclose(on_gpu.score, model.set_params(device="cpu").score_samples(X), 1e-3)


def test_nothing_waits_for_the_device_per_series(pretended):
    def waits(n):
        before = pretended.n_waits
        default(device="cuda").fit(waves(n)[0]).predict(waves(n)[0])
        return pretended.n_waits - before

    assert waits(60) == waits(600)


@pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a GPU")
class TestCuda:
    @pytest.mark.parametrize("model", MODELS)
    def test_a_model_from_the_gpu_loads_on_the_cpu(self, model, tmp_path):
        use_and_save(model, tmp_path / "model.datc")

    def test_the_default_finds_the_kinds(self):
        assert ari(y, default(oracle="labels", budget=12, device="cuda").fit(X, y)) == 1


def test_a_gpu_without_kernels_is_passed_over_or_refused(monkeypatch):
    ones = torch.ones

    def without_kernels(*args, device=None, **kwargs):
        if device and torch.device(device).type == "cuda":
            raise RuntimeError("CUDA error: no kernel image is available\nCompile with ...")
        return ones(*args, device=device, **kwargs)

    monkeypatch.setattr(torch, "ones", without_kernels)
    monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
    monkeypatch.setattr(torch.cuda, "device_count", lambda: 1)
    with pytest.warns(UserWarning, match=r"no kernel image is available\), so the CPU is used"):
        assert len(set(default().fit(X).predict(X))) == 3
    with pytest.raises(ValueError, match="no kernel image"):
        default(device="cuda").fit(X)
