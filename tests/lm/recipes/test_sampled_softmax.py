import numpy as np
import pytest
import torch
import torch.nn.functional as F

from hf_xfer.lm.recipes.sampled_softmax import NegativeSampler, sampled_loss

WORDS = 400


def zipf(first, last):
    counts = np.zeros(WORDS)
    counts[first:last] = 1000 / np.arange(1, last - first + 1)
    return counts


LANGUAGES = {
    "one": [zipf(1, 400)],
    "disjoint": [zipf(1, 200), zipf(200, 400)],
    "shared": [zipf(1, 250), zipf(150, 400)],
}


def weights_of(candidates):
    return np.bincount(candidates.ids, np.exp(candidates.log_weights), WORDS)


@pytest.mark.parametrize("kind", LANGUAGES)
def test_every_word_counts_once_on_average(kind):
    sampler, rng = NegativeSampler(LANGUAGES[kind], 8, 64), np.random.default_rng(0)
    mean = np.mean([weights_of(sampler.draw(np.array([1]), rng)) for _ in range(4000)], 0)
    assert mean[0] == 0 and mean[1:] == pytest.approx(1, abs=0.2)
    assert mean[150:250].mean() == pytest.approx(1, abs=0.01)


def test_a_source_changes_nothing_in_the_sample_of_the_target():
    alone, beside = (
        weights_of(NegativeSampler(counts, 8, 32).draw(np.array([1]), np.random.default_rng(0)))
        for counts in (LANGUAGES["disjoint"][:1], LANGUAGES["disjoint"])
    )
    assert (alone[:200] == beside[:200]).all() and not alone[200:].any()
    assert beside[200:208].tolist() == [1] * 8


def problem(counts):
    """States, vectors, biases and targets, and the full softmax's loss and gradients."""
    generator = torch.Generator().manual_seed(0)
    states, vectors = (
        (torch.randn(n, 8, generator=generator, dtype=torch.float64) * 0.6).requires_grad_()
        for n in (64, WORDS)
    )
    frequencies = torch.from_numpy(sum(counts))
    targets = torch.multinomial(frequencies, 64, replacement=True, generator=generator)
    loss = F.cross_entropy(states @ vectors.T + frequencies.log(), targets, reduction="sum")
    exact = (loss.detach(), *torch.autograd.grad(loss, [states, vectors]))
    return (states.detach(), vectors.detach(), frequencies.log(), targets), exact


def estimate(sampler, rng, states, vectors, biases, targets):
    ids, log_weights, columns = map(torch.from_numpy, sampler.draw(targets.numpy(), rng))
    candidates = (vectors[ids], biases[ids] + log_weights)
    loss, by = sampled_loss(states, (vectors[targets], biases[targets]), candidates, columns)
    d_vectors = torch.zeros_like(vectors).index_add_(0, targets, by.targets)
    return loss, by.states, d_vectors.index_add_(0, ids, by.candidates)


@pytest.mark.parametrize("kind", LANGUAGES)
def test_a_small_vocabulary_gets_the_full_softmax(kind):
    given, exact = problem(LANGUAGES[kind])
    sampler = NegativeSampler(LANGUAGES[kind], 200, 200)
    torch.testing.assert_close(estimate(sampler, np.random.default_rng(0), *given), exact)


@pytest.mark.parametrize("kind", LANGUAGES)
def test_the_mean_sampled_gradient_is_near_that_of_the_full_softmax(kind):
    given, exact = problem(LANGUAGES[kind])
    sampler, rng = NegativeSampler(LANGUAGES[kind], 8, 48), np.random.default_rng(0)
    draws = [estimate(sampler, rng, *given) for _ in range(500)]
    for samples, wanted in zip(zip(*draws, strict=True), exact, strict=True):
        assert not torch.allclose(samples[0], wanted)
        assert (torch.stack(samples).mean(0) - wanted).norm() < 0.02 * wanted.norm()
