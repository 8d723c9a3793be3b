"""Others in a group must be able to read what the umask lets them."""

import os

from helpers import SMALL_LM, SMALL_PAPER
from tiny_models import SMALL_TRANSFORMER, tiny_t5
from transformers import AutoModelForCausalLM, AutoModelForSeq2SeqLM

import hf_xfer


def test_every_file_follows_the_umask(
    inflection_study, texts, tmp_path, tmp_path_factory, monkeypatch
):
    monkeypatch.setenv("HF_XFER_CACHE", str(tmp_path / "cache"))
    training = {"paper": SMALL_PAPER, "transformer": SMALL_TRANSFORMER, "epochs": 1}
    recipes = ["paper", "transformer", f"hf:{tiny_t5(tmp_path_factory.mktemp('t5'))}"]
    inflection_study |= {"conditions": ["l-ciph"], "seeds": [1]}
    inflection_study |= {"recipe": recipes, "training": training}
    earlier = os.umask(0o007)
    try:
        hf_xfer.study(inflection_study, tmp_path / "study")
        hf_xfer.dataset(inflection_study, tmp_path / "data")
        hf_xfer.train_lm({"it": texts / "it.txt"}, tmp_path / "lm", epochs=1, **SMALL_LM)
        (run,) = (tmp_path / "study" / "runs").glob("*-paper-*")
        AutoModelForSeq2SeqLM.from_pretrained(run).save_pretrained(tmp_path / "a")
        AutoModelForCausalLM.from_pretrained(tmp_path / "lm").save_pretrained(tmp_path / "b")
    finally:
        os.umask(earlier)
    modes = {path: path.stat().st_mode & 0o777 for path in tmp_path.rglob("*") if path.is_file()}
    assert not {str(path): oct(mode) for path, mode in modes.items() if mode != 0o660}
