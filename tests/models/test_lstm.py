import pytest
import torch
from transformers import (
    AutoModelForCausalLM,
    AutoTokenizer,
    DataCollatorForLanguageModeling,
    Trainer,
    TrainingArguments,
    pipeline,
)

from hf_xfer.models.configuration_lstm import LstmConfig
from hf_xfer.models.modeling_lstm import LstmLanguageModel


@pytest.fixture
def loaded(language_model):
    return AutoModelForCausalLM.from_pretrained(language_model), AutoTokenizer.from_pretrained(
        language_model
    )


@pytest.mark.parametrize("options", [{}, {"num_beams": 3}, {"do_sample": True}])
def test_generate_carries_its_state_over_left_padding(loaded, options):
    model, tokenizer = loaded
    inputs = tokenizer(
        ["le case spesso", "il"], padding=True, padding_side="left", return_tensors="pt"
    )
    outputs = []
    for use_cache in (True, False):
        torch.manual_seed(0)
        outputs.append(
            model.generate(
                **inputs, use_cache=use_cache, min_new_tokens=6, max_new_tokens=6, **options
            )
        )
    assert torch.equal(*outputs)


@pytest.mark.parametrize("side", ["left", "right"])
def test_padding_changes_no_logit(loaded, side):
    model, tokenizer = loaded
    inputs = tokenizer(
        ["le case spesso cadono", "il gatto"], padding=True, padding_side=side, return_tensors="pt"
    )
    alone = model(**tokenizer("il gatto", return_tensors="pt")).logits[0]
    torch.testing.assert_close(model(**inputs).logits[1][inputs.attention_mask[1].bool()], alone)


def test_pipeline_and_trainer(loaded, language_model, tmp_path):
    model, tokenizer = loaded
    text = pipeline("text-generation", language_model)(
        "i gatti non", do_sample=False, max_new_tokens=1
    )
    assert text[0]["generated_text"] in {
        f"i gatti non {verb}" for verb in ("dormono", "cadono", "restano")
    }
    data = [tokenizer("gatto gatto il")] * 8
    arguments = TrainingArguments(
        tmp_path, max_steps=20, learning_rate=0.03, report_to=[], use_cpu=True
    )
    trainer = Trainer(model, arguments, DataCollatorForLanguageModeling(tokenizer, mlm=False), data)
    before = trainer.evaluate(data)["eval_loss"]
    trainer.train()
    assert trainer.evaluate(data)["eval_loss"] < before / 3


@pytest.mark.parametrize("embedding_size", [None, 6])
def test_logits_are_the_output_layer_on_the_last_hidden_state(embedding_size):
    config = LstmConfig(vocab_size=9, hidden_size=4, embedding_size=embedding_size)
    model, width = LstmLanguageModel.from_seed(config, 0).eval(), embedding_size or 4
    ids, mask = torch.tensor([[0, 1, 5], [1, 3, 4]]), torch.tensor([[0, 1, 1], [1, 1, 1]])
    whole = model(ids, mask, output_hidden_states=True)
    assert [each.shape[2] for each in whole.hidden_states] == [width, 4, width]
    assert torch.equal(whole.hidden_states[0], model.get_input_embeddings()(ids))
    last = model.base_model(input_ids=ids, attention_mask=mask).last_hidden_state
    assert torch.equal(last, whole.hidden_states[-1])
    assert torch.equal(model.get_output_embeddings()(last), whole.logits)
    assert model(ids).hidden_states is None


@pytest.mark.parametrize("is_tied", [False, True])
def test_saving_keeps_embeddings_tied_or_apart(is_tied, tmp_path):
    config = LstmConfig(vocab_size=9, hidden_size=4, embedding_size=6, tie_word_embeddings=is_tied)
    model = LstmLanguageModel.from_seed(config, 0)
    model.save_pretrained(tmp_path)
    again = AutoModelForCausalLM.from_pretrained(tmp_path)
    torch.testing.assert_close(again.state_dict(), model.state_dict(), rtol=0, atol=0)
    assert (again.get_output_embeddings().weight is again.get_input_embeddings().weight) == is_tied
