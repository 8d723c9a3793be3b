"""The layers, against torch's own and against the formulas of the papers."""

import pytest
import torch
from tiny_inflectors import FIRST_LETTER, tiny_inflector

from hf_xfer.models.configuration_inflector import GruInflectorConfig
from hf_xfer.models.modeling_inflector import GruInflector

RECIPES = pytest.mark.parametrize("recipe", ["paper", "best"])


def words(recipe):
    a = FIRST_LETTER[recipe]
    ids = torch.tensor([[1, a + 4, a + 5, a, a + 1, 2], [1, a + 4, a + 2, 2, 0, 0]])
    return ids, torch.tensor([[a, a + 3, 2, 0], [a + 2, a + 2, a + 1, 2]])


def test_the_encoder_agrees_with_torchs_gru():
    model, (ids, _) = tiny_inflector("paper"), words("paper")
    gru, reference = model.encoder.gru, torch.nn.GRU(5, 6, bidirectional=True).double()
    inputs, biases = gru.input.weight[0].T.chunk(2), gru.input.bias.flatten().chunk(2)
    for side, suffix in enumerate(("l0", "l0_reverse")):
        getattr(reference, f"weight_ih_{suffix}").data = inputs[side]
        getattr(reference, f"bias_ih_{suffix}").data = biases[side]
        getattr(reference, f"weight_hh_{suffix}").data = gru.recurrence.weight[side].T
        getattr(reference, f"bias_hh_{suffix}").data.zero_()
    states = model.get_encoder()(ids).last_hidden_state
    for word, ours in zip(ids, states, strict=True):
        theirs, _ = reference(model.get_input_embeddings()(word[word > 0]))
        torch.testing.assert_close(ours[word > 0], theirs)


def test_the_decoder_attends_then_predicts_then_takes_in_the_letter():
    model, (ids, labels) = tiny_inflector("paper"), words("paper")
    weights = {name.removeprefix("decoder."): each for name, each in model.named_parameters()}

    def linear(name, inputs):
        return inputs @ weights[f"{name}.weight"][0] + weights.get(f"{name}.bias", [[0]])[0][0]

    cell = torch.nn.GRUCell(18, 6, bias=False).double()
    cell.weight_ih.data, cell.weight_hh.data = (
        torch.eye(18).double(),
        weights["recurrence.weight"][0].T,
    )
    encoded = model.get_encoder()(ids[:1]).last_hidden_state[0]
    state, last = linear("first_state", encoded[0, 6:]).tanh(), model.decoder.embedding.weight[1]
    logits = model(ids[:1], labels=labels[:1, :3]).logits[0]
    for letter, found in zip(labels[0, :3], logits, strict=True):
        fits = (linear("attention.key", encoded) + linear("attention.query", state)).tanh()
        context = linear("attention.energy", fits).flatten().softmax(0) @ encoded
        sources = {"state": state, "context": context, "letter": last}
        units = sum(linear(f"readout.from_{name}", each) for name, each in sources.items())
        wide = linear("readout.widen", units.view(2, 3).amax(0))
        torch.testing.assert_close(found, linear("readout.output", wide).log_softmax(0))
        last = model.decoder.embedding.weight[letter]
        state = cell(linear("from_letter", last) + linear("from_context", context), state)


def test_dropout_works_only_in_training():
    model, (ids, labels) = tiny_inflector("paper"), words("paper")
    assert model(ids, labels=labels).loss == model(ids, labels=labels).loss
    assert model.train()(ids, labels=labels).loss != model(ids, labels=labels).loss


@torch.no_grad()
def test_many_words_are_encoded_as_each_is_alone():
    encoder, generator = tiny_inflector("paper").get_encoder(), torch.Generator().manual_seed(0)
    lengths = torch.randint(1, 7, (300, 1), generator=generator)
    ids = torch.randint(1, 4, (300, 6), generator=generator) * (torch.arange(6) < lengths)
    alone = torch.cat([encoder(few).last_hidden_state for few in ids.split(30)])
    torch.testing.assert_close(encoder(ids).last_hidden_state, alone)


@RECIPES
def test_the_decoder_works_from_the_encoders_real_states(recipe):
    model, (ids, labels) = tiny_inflector(recipe, members=2), words(recipe)
    assert model.get_encoder() is model.encoder and model.get_decoder() is model.decoder
    assert isinstance(model.get_input_embeddings(), torch.nn.Embedding)
    assert "BidirectionalGru" in str(model)
    encoded, expected = model.get_encoder()(ids), model(ids, labels=labels).logits
    assert encoded.last_hidden_state.shape == (2, 6, 2 * 12)
    torch.testing.assert_close(model(encoder_outputs=encoded, labels=labels).logits, expected)
    encoded.last_hidden_state = -encoded.last_hidden_state
    assert not model(encoder_outputs=encoded, labels=labels).logits.allclose(expected)


@RECIPES
@pytest.mark.parametrize("dtype", [torch.float16, torch.bfloat16])
def test_half_precision(recipe, dtype):
    model, (ids, labels) = tiny_inflector(recipe), words(recipe)
    exact = model(ids, labels=labels).loss.item()
    assert model.to(dtype)(ids, labels=labels).loss.item() == pytest.approx(exact, rel=0.02)
    assert model.search(ids, beams=2, limit=4).scores.isfinite().all()


def test_a_new_model_has_its_start_values_and_a_seeded_one_leaves_the_random_state():
    config = GruInflectorConfig(hidden_size=4, embedding_size=6)
    before = torch.get_rng_state()
    seeded = GruInflector.from_seed(config, 3)
    assert torch.equal(torch.get_rng_state(), before)
    for model in (seeded, GruInflector(config)):
        assert torch.equal(model.encoder.gru.recurrence.weight[1], torch.eye(4).repeat(1, 3))
        assert all(each.abs().max() <= 1 for each in model.decoder.attention.parameters())
        assert model.decoder.readout.output.bias.flatten()[:5].tolist() == [-1e4, -1e4, 0, -1e4, 0]


def test_reading_shared_prefixes_once_changes_no_state():
    encoder = tiny_inflector("paper").encoder
    ids = torch.randint(3, (1, 200, 5), generator=torch.Generator().manual_seed(0))
    plain = encoder.read(ids)  # with gradients, each word is read on its own
    with torch.no_grad():
        torch.testing.assert_close(encoder.read(ids), plain)
