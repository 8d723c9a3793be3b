"""The trainers' likelihoods and hand-written derivatives, against autograd on the plain models."""

import torch
from tiny_inflectors import assert_same_loss_and_gradients, tiny_inflector

from hf_xfer.models.edit_transducer import split_input
from hf_xfer.training.edit_lattice import log_likelihood
from hf_xfer.training.gru_derivatives import use_fast_scans
from hf_xfer.training.teacher_forcing import letter_log_probs


def test_teacher_forcing_equals_decoding_letter_by_letter():
    model = tiny_inflector("paper", members=2)
    ids = torch.tensor([[1, 8, 9, 4, 5, 2], [1, 8, 6, 2, 0, 0]])
    labels = torch.tensor([[4, 7, 2, 0], [6, 6, 5, 2]])
    plain = model(ids, labels=labels).loss * 7 * 2  # a mean over letters and members
    use_fast_scans(model)
    ids, labels = ids.expand(2, -1, -1), labels.expand(2, -1, -1)
    chosen = letter_log_probs(model, ids, labels).gather(-1, labels.mT[..., None])[..., 0]
    assert_same_loss_and_gradients(model, -chosen[labels.mT > 0].sum(), plain)


def test_the_lattice_equals_decoding_letter_by_letter():
    model = tiny_inflector("best")
    # The second lemma has a two-byte letter that the model has never seen.
    unseen = [4 + 0xC3, 4 + 0xB1]
    ids = torch.tensor([[1, 264, 266, 260, 261, 260, 262, 2], [1, 264, *unseen, 263, 2, 0, 0]])
    labels = torch.tensor([[263, 260, 261, 260, 262, 261, 2], [260, *unseen, 2, 0, 0, 0]])
    plain = model(ids, labels=labels)
    use_fast_scans(model)
    fast = -log_likelihood(model, *split_input(ids[None], 264), labels[None])
    assert_same_loss_and_gradients(model, fast.sum(), plain.loss * 11)
    totals = plain.logits.exp().sum(-1)[labels > 0]
    torch.testing.assert_close(totals, torch.ones_like(totals))


def test_the_lattice_sums_over_every_alignment():
    """With the same action probabilities everywhere, the paths can be written down."""
    model = tiny_inflector("best")
    model.decoder.output.weight.data.zero_()
    delete, copy, _, _, insert, *_ = model.decoder.output.bias[0, 0].softmax(0)
    word = torch.tensor([[[260, 2]]])
    found = log_likelihood(model, word, torch.tensor([[[1]]]), word)
    paths = copy + delete * insert + insert * delete
    torch.testing.assert_close(found.exp().squeeze(), paths * (copy + delete))
