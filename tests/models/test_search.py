import itertools

import pytest
import torch
from tiny_inflectors import FIRST_LETTER, tiny_inflector
from transformers import GenerationConfig


@pytest.fixture(params=["paper", "best"])
def tiny(request):
    """A random model of two letters, the ids of those, and inputs of three lengths."""
    a = FIRST_LETTER[request.param]
    mixture = {"members": 3, "member_weights": [0.5, 0.3, 0.2]} if request.param == "best" else {}
    model = tiny_inflector(request.param, letters=2, noise=0.7, **mixture)
    rows = [
        [1, a + 2, a + 3, a, a + 1, a, 2],
        [1, a + 2, a + 1, 2, 0, 0, 0],
        [1, a + 2, a + 4, a, 2, 0, 0],
    ]
    return model, (a, a + 1), torch.tensor(rows)


def test_beam_search_equals_exhaustive_search(tiny):
    model, letters, inputs = tiny
    forms = [[*word, 2] for n in range(4) for word in itertools.product(letters, repeat=n)]
    forms += map(list, itertools.product(letters, repeat=4))  # cut off at the limit
    labels = torch.tensor([form + [0] * (4 - len(form)) for form in forms])
    found = model.search(inputs, beams=40, n_best=6, limit=4)
    assert found.exact.all()
    for row, tokens, scores in zip(inputs, found.tokens, found.scores, strict=True):
        logits = model(row.expand(len(forms), -1), labels=labels).logits.detach()
        totals = (logits.gather(2, labels[..., None])[..., 0] * (labels > 0)).sum(1)
        assert totals.exp().sum() == pytest.approx(1)
        best = totals.topk(6)
        torch.testing.assert_close(scores, best.values)
        assert torch.equal(tokens, labels[best.indices, : tokens.shape[1]])


def test_default_search_finds_the_best_form_whatever_n_best_is(tiny):
    model, _, inputs = tiny
    exhaustive = model.search(inputs, beams=40, limit=4).scores[:, 0]
    for n_best in (1, 3, 8):
        torch.testing.assert_close(
            model.search(inputs, n_best=n_best, limit=4).scores[:, 0], exhaustive
        )


def test_results_do_not_depend_on_batch_order_or_padding_side(tiny):
    model, _, inputs = tiny
    options = {"num_beams": 4, "num_return_sequences": 3, "return_dict_in_generate": True}
    alone = torch.cat(
        [model.generate(row[row > 0][None], **options).sequences_scores for row in inputs]
    )
    left = torch.stack([row.roll(int((row == 0).sum())) for row in inputs])
    torch.testing.assert_close(model.generate(left, **options).sequences_scores, alone)
    flipped = model.generate(inputs.flip(0), **options).sequences_scores
    torch.testing.assert_close(flipped.view(3, 3).flip(0).flatten(), alone)


def test_the_loop_of_transformers_agrees_and_can_sample(tiny):
    model, letters, inputs = tiny
    ours = model.generate(inputs, num_beams=1, max_new_tokens=6)
    assert torch.equal(model.generate(inputs, do_sample=True, top_k=1, max_new_tokens=6), ours)
    banned = model.generate(inputs, num_beams=2, bad_words_ids=[[letters[0]]], max_new_tokens=6)
    assert letters[0] not in banned


def test_the_length_limit_follows_the_input():
    model = tiny_inflector("paper")
    model.decoder.readout.output.bias.data[..., 4] = 50  # it never ends a word
    tokens = model.search(torch.tensor([[1, *[5] * 98, 2], [1, 5, 2, *[0] * 97]]), beams=1).tokens
    assert (tokens > 0).sum(-1).flatten().tolist() == [232, 38]


@pytest.mark.parametrize("beams", [1, 3])
def test_a_form_can_be_given_its_beginning(tiny, beams):
    model, letters, inputs = tiny
    options = {"num_beams": beams, "max_new_tokens": 4}
    for letter in letters:
        start = torch.tensor([[1, letter]] * 3)
        prompted = model.generate(inputs, decoder_input_ids=start, **options)
        forced = model.generate(inputs, forced_bos_token_id=letter, **options)
        configured = GenerationConfig(forced_bos_token_id=letter, **options)
        assert torch.equal(model.generate(inputs, configured), forced)
        assert torch.equal(prompted[:, :2], start) and torch.equal(forced[:, :2], start)
        if beams == 1:
            following = model(inputs, decoder_input_ids=start).logits[:, -1].argmax(-1)
            assert prompted[:, 2].tolist() == forced[:, 2].tolist() == following.tolist()


def test_generate_takes_the_encoders_output(tiny):
    model, _, inputs = tiny
    options = {"num_beams": 1, "max_new_tokens": 6}
    found = model.generate(encoder_outputs=model.get_encoder()(inputs), **options)
    assert torch.equal(found, model.generate(inputs, **options))
