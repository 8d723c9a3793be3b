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
