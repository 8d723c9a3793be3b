"""The recipes `transformer` and `hf:`, and one of a user's, from training to `inflect`."""

import json
import math
import shutil
import string
import sys

import pytest
import torch
from helpers import inflection_job, python_blocks, run, run_without_package
from safetensors.torch import load_file, save_file
from tiny_models import SMALL_TRANSFORMER, tiny_gpt2, tiny_t5
from transformers import BartConfig, BartForConditionalGeneration, BertConfig, pipeline

import hf_xfer
from hf_xfer import UserError
from hf_xfer.api.loading import load
from hf_xfer.inflection.likelihood import log_probabilities
from hf_xfer.inflection.prediction import predict, with_unseen_symbols
from hf_xfer.inflection.recipes.stock import epoch_shape
from hf_xfer.inflection.recipes.transformer import Transformer, TransformerSettings
from hf_xfer.inflection.spelling import spelling_of
from hf_xfer.inflection.word_lists import Reading, Row, read_rows
from hf_xfer.models.stock_search import stock_search

KINDS = ["transformer", "t5", "gpt2", "bart"]


class Bart(hf_xfer.InflectionRecipe):
    name, description = "test-bart", "A BART."

    def model(self, job, tokenizer):
        sizes = {"d_model": 16, "encoder_layers": 1, "decoder_layers": 1, "init_std": 0.2}
        sizes |= {"encoder_ffn_dim": 16, "decoder_ffn_dim": 16}
        return BartForConditionalGeneration(BartConfig(**self.token_ids(tokenizer), **sizes))


@pytest.fixture(scope="module")
def bases(tmp_path_factory):
    folder = tmp_path_factory.mktemp("private-place")
    return {"t5": tiny_t5(folder / "t5"), "gpt2": tiny_gpt2(folder / "gpt2")}


@pytest.fixture(scope="module")
def models(words, bases, tmp_path_factory):
    folder = tmp_path_factory.mktemp("stock")
    hf_xfer.register_recipe("inflection", Bart())
    common = {"source": words / "pt.tsv", "dev": words / "dev.tsv", "language": "es"}
    common |= {"epochs": 2, "updates_per_epoch": 20, "batch_size": 16, "learning_rate": 0.02}
    for kind, options in {
        "transformer": {"recipe": "transformer", "condition": "l-emb-sep", **SMALL_TRANSFORMER},
        "t5": {"recipe": f"hf:{bases['t5']}", "condition": "l-ciph"},
        "gpt2": {"recipe": f"hf:{bases['gpt2']}"},
        "bart": {"recipe": "test-bart"},
    }.items():
        hf_xfer.train_inflection(words / "es.tsv", folder / kind, **common, **options)
    return folder


@pytest.fixture(scope="module")
def rows(words):
    return read_rows(words / "test.tsv", Reading())[:6]


@pytest.mark.parametrize("kind", KINDS)
def test_a_saved_model_answers_as_it_did_in_training(models, kind, words):
    record = json.loads((models / kind / "record.json").read_text())
    assert record["curves"]["loss"][1] < record["curves"]["loss"][0] - 0.1
    saved = (models / kind / "predictions.tsv").read_text("utf-8").splitlines()[1:5]
    _, lemmas, tags, _, forms, chances, _ = zip(*(line.split("\t") for line in saved), strict=True)
    found = hf_xfer.inflect(models / kind, zip(lemmas, tags, strict=True))
    assert tuple(each.form for each in found) == forms
    assert [each.probability for each in found] == pytest.approx([*map(float, chances)], rel=1e-3)


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("beams", [1, 3])
def test_scores_are_true_log_probabilities_whatever_the_batch(models, kind, beams, rows):
    model, tokenizer, language = load(models / kind)
    prompts = spelling_of(tokenizer).prompts(rows, language)
    answers, scores = stock_search(model, prompts, beams)
    assert stock_search(model, prompts[-1:], beams)[0] == answers[-beams:]
    for index, (answer, score) in enumerate(zip(answers, scores, strict=True)):
        prompt = prompts[index // beams]
        if model.config.is_encoder_decoder:
            ids, labels = prompt, answer
        else:
            ids, labels = prompt + answer, [-100] * len(prompt) + answer
        loss = model(torch.tensor([ids]), labels=torch.tensor([labels])).loss.item()
        assert score == pytest.approx(-loss * len(answer), abs=1e-3)


@pytest.mark.parametrize("kind", ["transformer", "t5"])
def test_n_best_forms_are_distinct_and_agree_with_the_best_and_with_scoring(models, kind, rows):
    model, tokenizer, _ = load(models / kind)
    lists = predict(model, tokenizer, rows[:2], n_best=3)
    assert [each[:1] for each in lists] == predict(model, tokenizer, rows[:2])
    assert all(len({candidate.form for candidate in each}) == 3 for each in lists)
    best = [row._replace(form=each[0].form) for row, each in zip(rows, lists, strict=False)]
    expected = [math.log(each[0].probability) for each in lists]
    assert log_probabilities(model, tokenizer, best) == pytest.approx(expected, abs=1e-3)


def test_the_length_limit_follows_the_input_and_a_cut_is_reported(models, rows):
    model, tokenizer, language = load(models / "transformer")
    model.generation_config.suppress_tokens += [tokenizer.eos_token_id]
    asked = [rows[0]._replace(lemma="a" * length) for length in (3, 40)]
    lengths = map(len, spelling_of(tokenizer).prompts(asked, language))
    found = [
        (len(best.form), best.cut_off) for (best,) in predict(model, tokenizer, asked, beams=1)
    ]
    assert found == [(2 * length + 32, True) for length in lengths]


def test_a_row_beyond_a_models_positions_is_refused(models, rows):
    with pytest.raises(UserError, match="too long for a model that reads 96 tokens"):
        hf_xfer.inflect(models / "gpt2", [("x" * 150, "V")])


def test_tags_take_no_position_and_letters_do(models, rows):
    model, tokenizer, language = load(models / "transformer")
    row, labels = rows[0], torch.tensor([[5, 6, 2]])
    inputs = [(row.lemma, row.tags), (row.lemma, row.tags[::-1]), (row.lemma[::-1], row.tags)]
    ids = torch.tensor([tokenizer.input_ids(*each, language) for each in inputs])
    same, other_tags, other_letters = model(ids, labels=labels.repeat(3, 1)).logits
    assert torch.allclose(same, other_tags, atol=1e-5)
    assert not torch.allclose(same, other_letters, atol=1e-3)


def test_the_pipeline_paradigm_and_evaluate_serve_stock_models(models, rows, words):
    pairs = [(row.lemma, row.typed_tags) for row in rows[:2]]
    found = pipeline("inflection", str(models / "transformer"))(pairs)
    expected = hf_xfer.inflect(models / "transformer", pairs)
    assert [each["form"] for each in found] == [each.form for each in expected]
    assert {cell.lemma for cell in hf_xfer.paradigm(models / "t5", "cantar")} == {"cantar"}
    record = json.loads((models / "gpt2" / "record.json").read_text())
    scores = hf_xfer.evaluate(models / "gpt2", words / "dev.tsv")
    assert scores["edit_distance"] == pytest.approx(record["dev_edit_distance"])


@pytest.mark.slow
def test_the_cards_code_needs_no_package_and_agrees_with_inflect(models):
    blocks = [python_blocks((models / kind / "README.md").read_text("utf-8"))[0] for kind in KINDS]
    printed = run_without_package("\n".join(blocks), cwd=models).splitlines()
    for kind, form in zip(KINDS, printed, strict=True):
        example = json.loads((models / kind / "record.json").read_text())["example"]
        assert form == hf_xfer.inflect(models / kind, [example])[0].form


def test_no_file_shows_where_the_pretrained_model_lay(models):
    assert json.loads((models / "t5" / "record.json").read_text())["recipe"] == "hf:t5"
    for path in (*models.glob("t5/**/*.*"), *models.glob("gpt2/**/*.*")):
        assert b"private-place" not in path.read_bytes(), path


def test_a_pretrained_model_knows_its_unseen_symbols_and_reads_typed_tokens_as_text(models):
    _, tokenizer, language = load(models / "gpt2")
    row = Row("aж", "<|endoftext|>", ("V", "DU"))
    assert with_unseen_symbols(tokenizer, [row], language) == [(row, ["ж", "DU"])]
    spelling = spelling_of(tokenizer)
    assert spelling.forms(spelling.answers([row])) == [row.form]


def test_missing_weights_are_an_error(models, tmp_path):
    folder = shutil.copytree(models / "gpt2", tmp_path / "damaged")
    kept = {
        k: v for k, v in load_file(models / "gpt2/model.safetensors").items() if "ln_f" not in k
    }
    save_file(kept, folder / "model.safetensors")
    with pytest.raises(UserError, match=r"lack transformer\.ln_f"):
        load(folder)


def test_what_cannot_be_fine_tuned_is_refused_before_training(words, bases, models, tmp_path):
    BertConfig().save_pretrained(tmp_path / "bert")
    ascii_only = tiny_gpt2(tmp_path / "ascii", alphabet=string.printable + "Ġ")
    for recipe, condition, reason in [
        (f"hf:{bases['t5']}", "t-emb", "t-emb adds symbols to the vocabulary"),
        (f"hf:{ascii_only}", None, "cannot write .*á"),
        (f"hf:{tiny_gpt2(tmp_path / 'short', positions=20)}", None, "reads fewer than 20"),
        (f"hf:{tmp_path / 'bert'}", None, "bert model, which does not write"),
        (f"hf:{models / 'transformer'}", None, "only the symbols of its own"),
        (f"hf:{models / 'bart'}", None, "only the symbols of its own"),
        (f"hf:{tmp_path / 'absent'}", None, "does not exist"),
        ("hf:", None, "give a model's folder"),
    ]:
        options = {"source": words / "pt.tsv", "recipe": recipe, "condition": condition}
        with pytest.raises(UserError, match=reason):
            hf_xfer.train_inflection(words / "es.tsv", tmp_path / "out", **options)
        assert not (tmp_path / "out").exists()


def test_only_a_users_model_is_fingerprinted_and_an_edit_shows():
    class Edited(Bart):
        def model(self, job, tokenizer):
            return super().model(job, tokenizer).half()

    assert Bart().fingerprint() == Bart().fingerprint() != Edited().fingerprint()
    assert Transformer().fingerprint() == ""


def test_other_pretrained_weights_cannot_share_a_folder(inflection_study, tmp_path):
    base = tiny_t5(tmp_path / "t5")
    study = inflection_study | {"recipe": f"hf:{base}", "training": {"epochs": 1}}
    study |= {"conditions": ["none"], "seeds": [1], "target_sizes": [5], "dev_size": 1}
    del study["target"]["test"]
    hf_xfer.study(study, tmp_path / "out")
    doubled = {name: 2 * each for name, each in load_file(base / "model.safetensors").items()}
    save_file(doubled, base / "model.safetensors")
    with pytest.raises(UserError, match="hf:t5"):
        hf_xfer.study(study | {"seeds": [2]}, tmp_path / "out")


@pytest.mark.parametrize(
    ("count", "shape"),
    [(10_000, (10_000, 400)), (2_000, (2_000, 80)), (200, (800, 32)), (10, (250, 10))],
)
def test_short_lists_get_smaller_batches_and_as_many_updates(count, shape):
    job = inflection_job([None] * count, [], settings=TransformerSettings())
    assert epoch_shape(job) == shape


def test_the_small_size_only_changes_defaults():
    settings = TransformerSettings(size="small", layers=3)
    assert (settings.hidden_size, settings.layers) == (64, 3)
    with pytest.raises(ValueError, match="multiple of 8"):
        TransformerSettings(hidden_size=30)


def test_importing_the_recipes_loads_no_torch():
    code = "import sys, hf_xfer.inflection.recipes, hf_xfer.lm.recipes; print(*sys.modules)"
    assert not {"torch", "transformers"} & set(run([sys.executable, "-c", code]).stdout.split())


def test_a_recipe_that_forgets_to_return_its_model_is_named(words, tmp_path):
    class Forgetful(Bart):
        name = "forgetful"

        def model(self, job, tokenizer):
            super().model(job, tokenizer)

    hf_xfer.register_recipe("inflection", Forgetful())
    with pytest.raises(hf_xfer.UserError, match=r"Forgetful\.model returned a NoneType"):
        hf_xfer.train_inflection(words / "pt.tsv", tmp_path / "out", recipe="forgetful")
