"""The GPU's kernels against the plain code. Without a GPU, Triton's interpreter runs them."""

import copy
import sys

import pytest
import torch
from helpers import run
from tiny_inflectors import tiny_inflector

from hf_xfer.models.configuration_inflector import GruInflectorConfig
from hf_xfer.models.modeling_inflector import GruInflector
from hf_xfer.training import kernels
from hf_xfer.training.gru_derivatives import use_fast_scans
from hf_xfer.training.stack import Stack, adadelta_state
from hf_xfer.training.teacher_forcing import letter_log_probs

pytest.importorskip("triton")

from hf_xfer.training.kernels.adadelta import AdadeltaStack
from hf_xfer.training.kernels.softmax import exponentiate
from hf_xfer.training.kernels.trial import run_kernels

# The interpreter has no bfloat16.
ON_GPU = torch.cuda.is_available()
DEVICE = torch.device("cuda" if ON_GPU else "cpu")
DTYPE, TOLERANCE = (torch.bfloat16, 0.05) if ON_GPU else (torch.float32, 1e-4)


def error(found, expected):
    return float((found.cpu().double() - expected).norm() / expected.norm())


def padded_ids(*shape, symbols):
    """Words of all lengths, of which the first is all padding and the last has none."""
    lengths = torch.randint(1, shape[-1], (*shape[:-1], 1))
    lengths[:, 0], lengths[:, -1] = 0, shape[-1]
    return torch.randint(4, symbols, shape) * (torch.arange(shape[-1]) < lengths)


def loss_and_gradients(model, ids, labels):
    use_fast_scans(model)
    ids, labels = ids.to(model.device), labels.to(model.device)
    chosen = letter_log_probs(model, ids, labels).gather(-1, labels.mT[..., None])[..., 0]
    loss = chosen[labels.mT > 0].sum()
    return loss.detach(), *torch.autograd.grad(loss, model.parameters())


# The cases spill over a tile of units and of terms, of words, and of places.
@pytest.mark.parametrize(
    ("networks", "hidden", "words", "length"), [(2, 100, 3, 4), (1, 6, 33, 3), (1, 6, 2, 35)]
)
def test_the_scans_give_the_plain_gradients(networks, hidden, words, length, monkeypatch):
    torch.manual_seed(0)
    sizes = {"vocab_size": 9, "input_vocab_size": 12, "hidden_size": hidden, "embedding_size": 8}
    # Maxout would turn a rounding error into a different choice.
    config = GruInflectorConfig(**sizes, members=networks, readout="tanh", dropout=0)
    plain = GruInflector.from_seed(config, 0)
    for weight in plain.parameters():
        weight.data += torch.randn_like(weight) / hidden**0.5
    fused = copy.deepcopy(plain).to(DEVICE, DTYPE)
    plain.to(DTYPE).double()
    ids = padded_ids(networks, words, length, symbols=12)
    labels = padded_ids(networks, words, 3, symbols=9)
    expected = loss_and_gradients(plain, ids, labels)
    monkeypatch.setattr(kernels, "suit", lambda tensor: True)
    errors = map(error, loss_and_gradients(fused, ids, labels), expected)
    assert all(each < TOLERANCE for each in errors)


def test_the_fused_optimiser_takes_the_plain_steps():
    networks = [tiny_inflector("paper", letters).state_dict() for letters in (4, 250)]
    stacks = Stack(networks, DEVICE, DTYPE), AdadeltaStack(networks, DEVICE, DTYPE)
    start = stacks[0].flat.clone()
    for stack in stacks:
        torch.manual_seed(0)
        state, rate = adadelta_state(stack.flat), stack.flat.new_tensor([[1], [0.5]])
        for _ in range(2):
            for add in (False, True):
                stack.keep(tuple(map(torch.randn_like, stack.weights.values())), add=add)
            stack.adadelta(*state, rate, stack.clipping(rate))
        for name, view in stack.views(stack.flat).items():
            assert torch.equal(stack.weights[name], view.to(DTYPE))
    plain, fused = (stack.flat - start for stack in stacks)
    assert error(fused, plain.cpu().double()) < max(TOLERANCE, 1e-3)


@pytest.mark.parametrize("words", [5, 8192, 20_000])
def test_exponentials_add_up_to_the_softmax(words):
    logits = (torch.randn(3, words, generator=torch.Generator().manual_seed(0)) * 5).to(DTYPE)
    exponentials = logits.to(DEVICE, copy=True)
    peaks, sums = exponentiate(exponentials)
    assert error(exponentials / sums, logits.double().softmax(1)) < TOLERANCE
    assert error(peaks + sums.log(), logits.double().logsumexp(1, keepdim=True)) < 1e-5


def test_training_goes_on_plainly_where_triton_cannot_compile(monkeypatch, caplog):
    def fail(*tensors):
        raise RuntimeError("Failed to find C compiler")

    run_kernels(DEVICE, DTYPE)
    monkeypatch.setattr("hf_xfer.training.kernels.scans.GruScan.apply", fail)
    assert not kernels.can_compile.__wrapped__(DEVICE)
    assert "without Triton, more slowly: Failed to find C compiler" in caplog.text


_COMPILE_ONLY = """
import types, torch, triton
from triton.backends.compiler import GPUTarget

target, names, launch = GPUTarget("cuda", 90, 32), set(), triton.JITFunction.run
triton.runtime.driver.set_active(types.SimpleNamespace(
    get_current_device=lambda: 0, get_current_stream=lambda _: 0, get_current_target=lambda: target
))
triton.JITFunction.run = lambda *a, **k: names.add(launch(*a, **k | {"warmup": True}).name)
from hf_xfer.training.kernels import adadelta, trial
trial.run_kernels(torch.device("cpu"), torch.bfloat16)
stack = adadelta.AdadeltaStack([{"weight": torch.ones(5)}], torch.device("cpu"), torch.bfloat16)
stack.keep(stack.working, add=False)
stack.adadelta(*[stack.flat] * 4)
print(len(names))
"""


def test_every_kernel_compiles_for_an_h100(tmp_path):
    """The interpreter accepts code that the compiler does not, and compiling needs no GPU."""
    env = {"TRITON_INTERPRET": "0", "TRITON_CACHE_DIR": str(tmp_path)}
    assert run([sys.executable, "-c", _COMPILE_ONLY], env=env).stdout == "9\n"
