"""Trained inflectors, through the commands and through transformers."""

import json
import shutil

import pytest
import torch
from safetensors.torch import load_file, save_file
from transformers import (
    AutoModelForSeq2SeqLM,
    AutoTokenizer,
    DataCollatorForSeq2Seq,
    Seq2SeqTrainer,
    Seq2SeqTrainingArguments,
    pipeline,
)

import hf_xfer
from hf_xfer import UserError
from hf_xfer.inflection.word_lists import Reading, read_rows
from hf_xfer.models.edit_transducer import COPY

WE = "V;IND;PRS;1;PL"


@pytest.fixture(params=["paper_model", "best_model"])
def model(request):
    return request.getfixturevalue(request.param)


def test_the_vocabulary_comes_from_training_data_alone(words, tmp_path):
    (tmp_path / "dev.tsv").write_text("þar\tþo\tV;DU\n", "utf-8")
    options = {"recipe": "paper", "epochs": 1, "hidden_size": 4, "dev": tmp_path / "dev.tsv"}
    hf_xfer.train("inflection", target=words / "es.tsv", out=tmp_path / "m", **options)
    assert not {"þ", "[DU]"} & AutoTokenizer.from_pretrained(tmp_path / "m").get_vocab().keys()


def test_generate_pipeline_and_inflect_agree_after_saving_again(model, words, tmp_path):
    pairs = [(row.lemma, row.typed_tags) for row in read_rows(words / "es.tsv", Reading())]
    expected = hf_xfer.inflect(model, pairs)
    pipeline("inflection", model).save_pretrained(tmp_path)
    network, tokenizer = (
        AutoModelForSeq2SeqLM.from_pretrained(tmp_path),
        AutoTokenizer.from_pretrained(tmp_path),
    )
    torch.testing.assert_close(
        network.state_dict(), load_file(model / "model.safetensors"), rtol=0, atol=0
    )
    inputs = tokenizer(*zip(*pairs, strict=True), return_tensors="pt", padding_side="left")
    forms = tokenizer.batch_decode(network.generate(**inputs), skip_special_tokens=True)
    piped = pipeline("inflection", tmp_path)(pairs)
    assert forms == [each["form"] for each in piped] == [each.form for each in expected]
    assert piped[0]["score"] == pytest.approx(expected[0].probability)


def test_damaged_missing_and_newer_weights_are_errors(paper_model, tmp_path):
    folder = shutil.copytree(paper_model, tmp_path / "model")
    file, tensors = folder / "model.safetensors", load_file(paper_model / "model.safetensors")
    config = json.loads((folder / "config.json").read_text())
    for damage, message in [
        (lambda: save_file(dict(list(tensors.items())[1:]), file), "lack"),
        (lambda: file.write_bytes(file.read_bytes()[:-9]), "Could not load"),
        (lambda: (file.unlink(), torch.save(tensors, folder / "pytorch_model.bin")), "safetensors"),
        (lambda: save_file(tensors, file), None),
        (
            lambda: (folder / "config.json").write_text(json.dumps(config | {"format_version": 3})),
            "Upgrade",
        ),
    ]:
        damage()
        if message:
            with pytest.raises(UserError, match=message):
                hf_xfer.inflect(folder, [("hablar", WE)])


def test_seq2seq_trainer_fine_tunes(model, tmp_path):
    network, tokenizer = (
        AutoModelForSeq2SeqLM.from_pretrained(model),
        AutoTokenizer.from_pretrained(model),
    )
    data = [
        dict(tokenizer(lemma, WE, text_target=f"{lemma}i")) for lemma in ("mirar", "bailar") * 4
    ]
    arguments = Seq2SeqTrainingArguments(
        tmp_path,
        max_steps=30,
        learning_rate=0.03,
        predict_with_generate=True,
        report_to=[],
        use_cpu=True,
    )
    collator = DataCollatorForSeq2Seq(tokenizer, network)
    trainer = Seq2SeqTrainer(network, arguments, collator, data, processing_class=tokenizer)
    trainer.train()
    predictions = trainer.predict(data[:2]).predictions
    assert tokenizer.batch_decode(predictions, skip_special_tokens=True) == ["mirari", "bailari"]


def test_seq2seq_trainer_predicts_long_forms_whole_and_saves_no_limit(best_model, tmp_path):
    model = AutoModelForSeq2SeqLM.from_pretrained(best_model)
    tokenizer = AutoTokenizer.from_pretrained(best_model)
    model.decoder.output.bias.data[..., COPY] = 50
    lemmas = ["mirar", "ar" * 15, "bailar" * 4]
    data = [dict(tokenizer(lemma, WE, text_target=lemma)) for lemma in lemmas]
    options = {"per_device_eval_batch_size": 1, "report_to": [], "use_cpu": True}
    arguments = Seq2SeqTrainingArguments(tmp_path, predict_with_generate=True, **options)
    collator = DataCollatorForSeq2Seq(tokenizer, model)
    trainer = Seq2SeqTrainer(model, arguments, collator, processing_class=tokenizer)
    predictions, labels, _ = trainer.predict(data)
    for ids in (predictions, labels):
        assert tokenizer.batch_decode(ids, skip_special_tokens=True) == lemmas
    inputs = tokenizer(lemmas, WE, return_tensors="pt")
    assert model.generate(**inputs, do_sample=True).shape[1] == 32
    trainer.predict(data[:1])
    trainer.save_model()
    assert "max_length" not in (tmp_path / "generation_config.json").read_text()
