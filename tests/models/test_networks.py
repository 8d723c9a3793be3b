"""The maths, against torch's own layers and optimisers."""

import pytest
import torch

from hf_xfer.lm.recipes.output_layer import OutputLayer
from hf_xfer.models import edit_network, gru_network
from hf_xfer.models.attention_decoder import Attended, decoder_step, exponential_keys
from hf_xfer.models.configuration_inflector import EditInflectorConfig, GruInflectorConfig
from hf_xfer.models.gru import bidirectional_gru
from hf_xfer.models.modeling_inflector import EditInflector, GruInflector
from hf_xfer.training.stack import ADAM_BETAS, adadelta, adadelta_state, adam

torch.manual_seed(0)


def test_gru_and_its_gradients_agree_with_torch():
    reference = torch.nn.GRU(5, 4, batch_first=True, bidirectional=True, bias=False).double()
    embedding = torch.randn(9, 5, dtype=torch.float64)
    ids, lengths = torch.tensor([[3, 4, 5, 8], [6, 7, 0, 0]]), [4, 2]
    inputs = torch.cat([reference.weight_ih_l0, reference.weight_ih_l0_reverse])
    recurrent = torch.stack([reference.weight_hh_l0.T, reference.weight_hh_l0_reverse.T])
    ours = bidirectional_gru((embedding @ inputs.T)[None], recurrent[None], ids[None])[0]
    ours = torch.cat([row[:length] for row, length in zip(ours, lengths, strict=True)])
    theirs = torch.cat([reference(embedding[row[row > 0]])[0] for row in ids])
    torch.testing.assert_close(ours, theirs)
    gradients = [torch.autograd.grad(y.sin().sum(), reference.parameters()) for y in (ours, theirs)]
    torch.testing.assert_close(*gradients)


def test_words_that_share_prefixes_are_read_as_if_alone():
    table, recurrent = torch.randn(1, 4, 30).double(), torch.randn(1, 2, 5, 15).double()
    ids = torch.randint(1, 4, (1, 300, 6)) * (torch.arange(6) < torch.randint(1, 7, (300, 1)))
    with torch.no_grad():
        together = bidirectional_gru(table, recurrent, ids)
        alone = [bidirectional_gru(table, recurrent, few) for few in ids.split(30, 1)]
    torch.testing.assert_close(together, torch.cat(alone, 1))


@pytest.mark.parametrize("beams", [1, 3])
@pytest.mark.parametrize(("key_size", "query_size"), [(1, 1), (6, 6), (1, 500), (500, 0.1)])
def test_attention_is_bahdanaus_also_where_exponentials_overflow(beams, key_size, query_size):
    keys, values = torch.randn(1, 2, 7, 4) * key_size, torch.randn(1, 2, 7, 8)
    vector, recurrent = torch.randn(1, 1, 4), torch.randn(1, 4, 16) * query_size / 2
    state = torch.randn(1, 2 * beams, 4, requires_grad=True)
    padding, context = torch.zeros(1, 2, 7), torch.zeros(1, 8, 12)
    attended = Attended(exponential_keys(keys), values, padding, 2 * vector, recurrent, context)
    step = decoder_step(attended, torch.zeros(1, 2 * beams, 12), state)
    query = (state @ recurrent[..., 12:]).view(1, 2, beams, 1, 4)
    expected = ((keys.unsqueeze(2) + query).tanh() * vector).sum(-1).softmax(-1)
    torch.testing.assert_close(step.attention, expected)
    torch.testing.assert_close(step.context, (expected @ values).flatten(1, 2))
    assert torch.autograd.grad(step.context.sum(), state)[0].isfinite().all()


def randomised(model):
    model.double()
    for name, weight in model.weights.items():
        weight.data += torch.randn_like(weight) * (0.1 if name == "output_bias" else 0.4)
    return model


@pytest.mark.parametrize("readout", ["maxout", "tanh"])
def test_hand_written_backward_equals_autograd_through_the_steps(readout):
    sizes = {"vocab_size": 8, "input_vocab_size": 11, "hidden_size": 6, "embedding_size": 5}
    model = randomised(GruInflector(GruInflectorConfig(readout=readout, **sizes)))
    ids = torch.tensor([[1, 8, 9, 4, 5, 2], [1, 8, 6, 2, 0, 0]])
    labels = torch.tensor([[4, 7, 2, 0], [6, 6, 5, 2]])
    fast = -gru_network.log_likelihood(dict(model.weights), ids[None], labels[None]).sum()
    assert_same_loss(model, fast, model(ids, labels=labels).loss * 7)


@pytest.mark.parametrize("dtype", [torch.float16, torch.bfloat16])
def test_half_precision_copes_with_large_keys(dtype):
    sizes = {"vocab_size": 8, "input_vocab_size": 11, "hidden_size": 6, "embedding_size": 5}
    model = randomised(GruInflector(GruInflectorConfig(**sizes)))
    model.weights["attention_key"].data *= 20
    model.weights["decoder_recurrent"].data[..., 18:] *= 20
    inputs = {"input_ids": torch.randint(4, 11, (50, 6)), "labels": torch.randint(4, 8, (50, 3))}
    exact = model(**inputs).loss.item()
    assert model.to(dtype)(**inputs).loss.item() == pytest.approx(exact, rel=0.02)
    assert model.search(inputs["input_ids"], beams=2, limit=4).scores.isfinite().all()


def assert_same_loss(model, *losses):
    torch.testing.assert_close(*losses)
    torch.testing.assert_close(*(torch.autograd.grad(loss, model.parameters()) for loss in losses))


@pytest.fixture
def transducer():
    sizes = {"hidden_size": 5, "embedding_size": 4, "joint_size": 6}
    config = EditInflectorConfig(vocab_size=264, input_vocab_size=268, **sizes)
    return randomised(EditInflector(config))


@pytest.mark.parametrize("dtype", [torch.float16, torch.bfloat16])
def test_a_transducer_runs_in_half_precision(transducer, dtype):
    ids, labels = torch.tensor([[1, 264, 266, 260, 261, 2]]), torch.tensor([[260, 261, 263, 2]])
    exact = transducer(ids, labels=labels).loss.item()
    assert transducer.to(dtype)(ids, labels=labels).loss.item() == pytest.approx(exact, rel=0.02)
    assert transducer.search(ids, beams=2, limit=4).scores.isfinite().all()


def test_lattice_likelihood_equals_decoding_letter_by_letter(transducer):
    # The second lemma has a two-byte letter that the model has never seen.
    ids = torch.tensor(
        [[1, 264, 266, 260, 261, 260, 262, 2], [1, 264, 4 + 0xC3, 4 + 0xB1, 263, 2, 0, 0]]
    )
    labels = torch.tensor(
        [[263, 260, 261, 260, 262, 261, 2], [260, 4 + 0xC3, 4 + 0xB1, 2, 0, 0, 0]]
    )
    letters, features = edit_network.split_input(ids[None], 264)
    fast = -edit_network.log_likelihood(dict(transducer.weights), letters, features, labels[None])
    output = transducer(ids, labels=labels)
    assert_same_loss(transducer, fast.sum(), output.loss * 11)
    totals = output.logits.exp().sum(-1)[labels > 0]
    torch.testing.assert_close(totals, torch.ones_like(totals))


def test_likelihood_sums_over_every_alignment(transducer):
    """With the same action probabilities everywhere, the paths can be written down."""
    transducer.weights["output"].data.zero_()
    delete, copy, _, _, insert, *_ = transducer.weights["output_bias"][0, 0].softmax(0)
    letters, labels = torch.tensor([[[260, 2]]]), torch.tensor([[[260, 2]]])
    features = torch.tensor([[[1]]])
    found = edit_network.log_likelihood(dict(transducer.weights), letters, features, labels)
    paths = copy + delete * insert + insert * delete
    torch.testing.assert_close(found.exp().squeeze(), paths * (copy + delete))


@pytest.mark.parametrize("name", ["adadelta", "adam"])
def test_optimisers_agree_with_torch(name):
    ours = torch.randn(2, 30, dtype=torch.float64)
    theirs, rate = ours.clone().requires_grad_(), torch.full((2, 1), 0.5, dtype=torch.float64)
    if name == "adam":
        reference, state = (
            torch.optim.Adam([theirs], 0.5, ADAM_BETAS),
            torch.zeros(2, 2, 30).double(),
        )
    else:
        reference, state = torch.optim.Adadelta([theirs], 0.5, 0.95), adadelta_state(ours)
    for step in range(1, 6):
        theirs.grad = torch.randn_like(ours)
        correction = (1 - ADAM_BETAS[1] ** step) ** 0.5 / (1 - ADAM_BETAS[0] ** step)
        update, factor = (adam, correction) if name == "adam" else (adadelta, 1)
        update(ours, theirs.grad.clone(), *state, rate * factor, torch.ones_like(rate))
        reference.step()
    torch.testing.assert_close(ours, theirs.detach(), rtol=1e-5, atol=1e-5)


@pytest.mark.parametrize(("dtype", "error"), [(torch.float64, 1e-10), (torch.bfloat16, 0.02)])
def test_chunked_output_layer_equals_cross_entropy(dtype, error):
    head = torch.nn.Linear(10, 2500).to(torch.promote_types(dtype, torch.float32))
    states = torch.randn(50, 10, dtype=head.weight.dtype, requires_grad=True)
    targets = torch.randint(20, (50,)) * 120
    expected = torch.nn.functional.cross_entropy(head(states), targets)
    expected.backward()
    layer = OutputLayer(head, dtype)
    loss, d_states = layer.differentiate(states.detach(), targets, 1 / 50)
    for found, wanted in [
        (loss / 50, expected),
        (d_states, states.grad),
        (layer.gradient[:, :10], head.weight.grad),
        (layer.gradient[:, 10], head.bias.grad),
    ]:
        assert (found - wanted).norm() < error * wanted.norm()
