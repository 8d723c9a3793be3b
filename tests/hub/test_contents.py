"""What a push sends: every byte is searched for markers that stand in the user's rows."""

import importlib.metadata
import json
import re
import shutil
import sys
import zlib

import pytest
from gradio_client import Client
from helpers import (
    SMALL_BEST,
    SMALL_FAST,
    SMALL_LM,
    SMALL_PAPER,
    page_at,
    python_blocks,
    run_without_package,
)
from hub_server import files_of
from huggingface_hub import ModelCard, SpaceCard
from tiny_models import SMALL_TRANSFORMER, tiny_gpt2, tiny_t5
from transformers import AutoTokenizer

import hf_xfer
from hf_xfer.hub.format_1 import without_cluster_names
from hf_xfer.inflection import recipes as inflection_recipes
from hf_xfer.inflection.spelling import spelling_of
from hf_xfer.inflection.tags import parse_bundle
from hf_xfer.inflection.word_lists import Row
from hf_xfer.lm import recipes as lm_recipes
from hf_xfer.studies import records

MARKERS = {"train": "qzxjkw", "dev": "wkjxzq", "test": "xqwzjk", "source": "kjzwqx"}
RUN = "runs/pt-20-l-ciph-seed1"


def found(hub, markers):
    """The markers in all that the Hub received, also if spelt out or in a compressed figure."""
    pieces = list(hub.received)
    for piece in hub.received:
        for stream in re.findall(rb"stream\n(x.*?)endstream", piece, re.DOTALL):
            pieces.append(zlib.decompressobj().decompress(stream))
    text = b"\n".join(pieces).decode("utf-8", "replace")
    squeezed = re.sub(r"</?\w[^<>]*>|[\s\"',]", "", text)  # an attention map lists letters
    return {each for each in markers if each in text or each.replace(" ", "") in squeezed}


@pytest.fixture(scope="module")
def marked(words, tmp_path_factory):
    folder = tmp_path_factory.mktemp("marked")
    for role, name in {"train": "es", "dev": "dev", "test": "test", "source": "pt"}.items():
        rows = [line.split("\t") for line in (words / f"{name}.tsv").read_text().splitlines()]
        mark = MARKERS[role]  # at both ends, in case a recipe keeps stems or endings
        lines = [f"{mark}{a}{mark}\t{mark}{b}{mark}\t{tags}\n" for a, b, tags in rows]
        (folder / f"{role}.tsv").write_text("".join(lines))
    return {role: str(folder / f"{role}.tsv") for role in MARKERS}


def test_a_model_goes_up_without_rows_and_still_makes_paradigms(hub, marked, tmp_path):
    options = {"source": marked["source"], "dev": marked["dev"], "epochs": 1, **SMALL_BEST}
    hf_xfer.train_inflection(marked["train"], tmp_path / "out", push_to_hub="me/a", **options)
    for name in ("secret.py", "new-kind.json", "notes.md"):
        (tmp_path / "out" / name).write_text("stray")
    hf_xfer.push(tmp_path / "out", "me/b")
    assert not found(hub, [*MARKERS.values(), "stray", str(tmp_path.parent)])
    assert hf_xfer.paradigm("me/a", "cantar") == hf_xfer.paradigm(tmp_path / "out", "cantar")

    hf_xfer.push(tmp_path / "out", "me/b", with_data=True)
    assert found(hub, MARKERS.values()) == {MARKERS["train"], MARKERS["dev"]}
    hf_xfer.push(tmp_path / "out", "me/b")
    assert hub.files("me/b").keys() == hub.files("me/a").keys()


def test_a_space_has_no_rows_and_runs_on_the_files_that_it_has(hub, marked, tmp_path):
    hf_xfer.train_inflection(marked["train"], tmp_path / "out", epochs=1, **SMALL_BEST)
    assert hf_xfer.push(tmp_path / "out", "me/page", space=True).endswith("/spaces/me/page")
    assert hub.repositories["space", "me/page"].private and not found(hub, MARKERS.values())
    for name, content in hub.files("me/page", "space").items():
        (tmp_path / "space" / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / "space" / name).write_bytes(content)
    card = SpaceCard.load(tmp_path / "space" / "README.md").data
    assert (card.sdk, card.sdk_version) == ("gradio", importlib.metadata.version("gradio"))
    with page_at([sys.executable, card.app_file], cwd=tmp_path / "space") as url:
        client = Client(url, verbose=False)
        assert list(client.view_api(return_format="dict")["named_endpoints"]) == ["/fill"]
        shown = [line[2] for line in client.predict("cantar", api_name="/fill")["data"]]
    assert shown == [cell.form for cell in hf_xfer.paradigm(tmp_path / "out", "cantar")]


def test_only_an_inflector_makes_a_space(hub, language_model):
    with pytest.raises(hf_xfer.UserError, match="--space is for one inflector"):
        hf_xfer.push(language_model, "me/page", space=True)
    assert not hub.repositories


def run_cards(hub, name, recipe):
    """The cards of a pushed study's runs of one recipe, each with its record."""
    files = hub.files(name)
    runs = [json.loads(line) for line in files["results.jsonl"].splitlines()]
    chosen = [run for run in runs if run["recipe"].startswith(recipe)]
    return [(files[f"runs/{run['id']}/README.md"].decode(), run) for run in chosen]


def test_a_study_of_every_inflector_goes_up_without_rows(hub, marked, tmp_path, capsys):
    hub.create("org/t5", files_of(tiny_t5(tmp_path / "t5")))
    pretrained = ["hf:org/t5", f"hf:{tiny_gpt2(tmp_path / 'gpt2')}"]
    small = {"paper": SMALL_PAPER, "best": SMALL_BEST, "transformer": SMALL_TRANSFORMER}
    assert {*small, "hf"} == inflection_recipes.RECIPES.built_in
    study = {
        "task": "inflection",
        "target": {"name": "Old Spanish", **{key: marked[key] for key in ("train", "dev", "test")}},
        "sources": {"pt": marked["source"]},
        "recipe": [*small, *pretrained],
        "conditions": ["l-ciph"],
        "training": small | {"epochs": 1},
    }
    hf_xfer.study(study, tmp_path / "out", push_to_hub="me/study")
    assert not found(hub, [*MARKERS.values(), str(tmp_path.parent)])
    assert {"report.html", "results.jsonl", "study.json"} <= hub.files("me/study").keys()

    cards = run_cards(hub, "me/study", "hf:")
    assert [ModelCard(card).data.base_model for card, _ in cards] == [None, "org/t5"]
    for card, run in cards:
        assert "trust_remote_code" not in card and "custom_code" not in card
        capsys.readouterr()
        exec(python_blocks(card)[0], names := {})
        assert names["inputs"]["input_ids"].tolist() == prompt_of(tmp_path / "out", run)
        assert run["example"][0] not in capsys.readouterr().out  # the form, without its prompt

    hf_xfer.push(tmp_path / "out", "me/study", with_data=True)
    # No run keeps the rows of a source.
    assert found(hub, MARKERS.values()) == {MARKERS[role] for role in ("train", "dev", "test")}


def prompt_of(folder, run):
    """The ids that hf-xfer itself gives a run's model for the card's example."""
    lemma, tags = run["example"]
    spelling = spelling_of(AutoTokenizer.from_pretrained(folder / "runs" / run["id"]))
    return spelling.prompts([Row(lemma, "", parse_bundle(tags))], run["target"])


def test_a_study_of_every_language_model_goes_up_without_sentences(hub, lm_study, texts, tmp_path):
    """Its tokenizer lists its words, so a marker here is a sequence of words."""
    markers = {"it": "uno tre due", "fr": "un trois deux", "items": "due uno tre"}
    for name in ("it", "fr"):
        lines = (texts / f"{name}.txt").read_text().splitlines()
        (tmp_path / f"{name}.txt").write_text("".join(f"{markers[name]} {x}\n" for x in lines))
    prefixes = [f"{markers['items']} {noun}" for noun in ("il gatto", "la casa")]
    rows = "".join(f"{each},dorme,dormono,{each}\n" for each in prefixes)
    (tmp_path / "pairs.csv").write_text(f"prefix,good,bad,cluster\n{rows}")
    small = {"lstm": SMALL_LM, "fast": SMALL_FAST, "transformer": SMALL_TRANSFORMER}
    assert {*small, "hf"} == lm_recipes.RECIPES.built_in
    lm_study |= {
        "target": {"name": "it", "text": str(tmp_path / "it.txt")},
        "sources": {"fr": str(tmp_path / "fr.txt")},
        "source_size": 1000,
        "benchmarks": {"accordo è": str(tmp_path / "pairs.csv")},
        "recipe": [*small, f"hf:{tiny_gpt2(tmp_path / 'gpt2')}"],
        "conditions": ["joint"],
        "training": small | {"epochs": 1},
    }
    hf_xfer.study(lm_study, tmp_path / "out", push_to_hub="me/study")
    corpora = {name: tmp_path / f"{name}.txt" for name in ("it", "fr")}
    hf_xfer.train_lm(corpora, tmp_path / "one", push_to_hub="me/model", epochs=1, **SMALL_LM)
    assert "tokenizer-fr/tokenizer.json" in hub.files("me/model")
    assert not found(hub, [*markers.values(), str(tmp_path.parent)])
    for recipe in ("transformer", "hf:"):
        ((card, _),) = run_cards(hub, "me/study", recipe)
        exec(python_blocks(card)[0], names := {})
        assert "trust_remote_code" not in card and names["ids"].shape[1] > 1
    hf_xfer.push(tmp_path / "out", "me/study", with_data=True)
    assert markers["items"] in found(hub, markers.values())


@pytest.mark.parametrize("name", ["best", "study", "lm"])
def test_format_1_goes_up_without_rows(hub, format_1, name):
    """These folders never change, so their own longer words are the markers."""
    folder, rows = format_1 / name, []
    for path in folder.rglob("predictions.tsv"):
        rows += [line.split("\t")[1:4:2] for line in path.read_text().splitlines()[1:]]
    rows += [r[:2] for p in folder.rglob("lexicon.json") for r in json.loads(p.read_text())["rows"]]
    rows += [json.loads(path.read_text())["example"][:1] for path in folder.rglob("record.json")]
    markers = {word for row in rows for word in row if len(word) > 7}
    hf_xfer.push(folder, "me/old")
    assert markers and not found(hub, markers)
    if name != "lm":
        inner = f"/{RUN}" * (name == "study")
        assert hf_xfer.paradigm(f"me/old{inner}", "x") == hf_xfer.paradigm(f"{folder}{inner}", "x")
    without_rows = hub.files("me/old").keys()
    hf_xfer.push(folder, "me/old", with_data=True)
    assert found(hub, markers) == markers and without_rows <= hub.files("me/old").keys()


def test_format_1_keeps_the_sentences_that_name_clusters_to_itself(tmp_path):
    fields = {"cluster": {"names": ["il gatto oggi", "la casa"], "codes": "0 1 0"}}
    (tmp_path / "study.json").write_text(json.dumps({"items": {"agreement": fields}}))
    sent = json.loads(without_cluster_names(tmp_path / "study.json"))
    assert sent["items"]["agreement"]["cluster"] == {"names": ["0", "1"], "codes": "0 1 0"}


def test_format_1_takes_its_own_code_along(hub, format_1):
    for name in ("gru_network.py", "tokenization_inflection.py", "mine.py"):
        (format_1 / "study" / RUN / name).write_text(f"# {name}")
    hf_xfer.push(format_1 / "study", "me/study")
    code = {name for name in hub.files("me/study") if name.endswith(".py")}
    assert code == {"gru_network.py", "tokenization_inflection.py"}


def test_half_a_model_is_refused_but_results_go_up_without_any(hub, format_1):
    for model in ("best", f"study/{RUN}"):
        (format_1 / model / "model.safetensors").unlink()
        with pytest.raises(hf_xfer.UserError, match=r"lacks model\.safetensors"):
            hf_xfer.push(format_1 / model.split("/")[0], "me/half")
    assert not hub.repositories
    shutil.rmtree(format_1 / "study" / "runs")
    hf_xfer.push(format_1 / "study", "me/results")
    assert len(hub.files("me/results")["results.jsonl"].splitlines()) == 1


@pytest.mark.parametrize("is_absolute", [False, True])
def test_a_record_cannot_name_files_outside_its_folder(hub, format_1, is_absolute):
    path = format_1 / "best" / "record.json"
    name = str(format_1 / "lm" / "config.json") if is_absolute else "../lm/config.json"
    path.write_text(json.dumps(json.loads(path.read_text()) | {"model_files": [name]}))
    with pytest.raises(hf_xfer.UserError, match="not inside"):
        hf_xfer.push(format_1 / "best", "me/model")


def test_runs_of_several_architectures_and_releases_share_code_and_load(
    hub, inflection_study, tmp_path
):
    small = {"paper": SMALL_PAPER, "best": SMALL_BEST, "transformer": SMALL_TRANSFORMER}
    inflection_study |= {"recipe": list(small), "conditions": ["none"], "seeds": [1]}
    inflection_study["training"] = small | {"epochs": 1}
    hf_xfer.study(inflection_study, tmp_path / "out")
    runs = records.read_records(tmp_path / "out", records.Record)
    for path in (tmp_path / "out" / "runs" / runs[-1].id).glob("*.py"):
        path.write_text(path.read_text() + "\nRELEASE = 'other'\n")
    hf_xfer.push(tmp_path / "out", "me/study")
    files = hub.files("me/study")
    assert not [name for name in files if name.startswith("runs/") and name.endswith(".py")]

    release = "print(getattr(sys.modules[type(model).__module__], 'RELEASE', 'this'))\n"
    cards = [files[f"runs/{run.id}/README.md"].decode() for run in runs]
    code = "".join(python_blocks(c)[0] + release for c in cards)
    lines = run_without_package(code, env=hub.env).splitlines()
    assert lines[1::2] == ["this", "this", "other"]
    assert lines[::2] == [
        hf_xfer.inflect(f"me/study/runs/{run.id}", [run.example])[0].form for run in runs
    ]
