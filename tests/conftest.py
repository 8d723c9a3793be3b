import os
import tempfile
from pathlib import Path

# Before any Hugging Face library reads them. Only the slow tests may use the network.
_SCRATCH = tempfile.TemporaryDirectory()
os.environ |= {
    "HF_XFER_CACHE": f"{_SCRATCH.name}/xfer",
    "HF_DATASETS_CACHE": f"{_SCRATCH.name}/datasets",
    "HF_MODULES_CACHE": f"{_SCRATCH.name}/modules",
    "HF_METRICS_CACHE": f"{_SCRATCH.name}/metrics",
    "HF_HUB_OFFLINE": "1",
    "HF_UPDATE_DOWNLOAD_COUNTS": "0",
    "OMP_NUM_THREADS": "1",
}

import pytest  # noqa: E402
import torch  # noqa: E402

if not torch.cuda.is_available():
    os.environ["TRITON_INTERPRET"] = "1"

from helpers import SMALL_BEST, SMALL_LM, SMALL_PAPER, write_text_corpus  # noqa: E402
from hypothesis import settings  # noqa: E402

import hf_xfer  # noqa: E402
from hf_xfer.demo_data.sample import write_demo  # noqa: E402

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=60)
settings.load_profile("seeded")
DATA = Path(os.environ.get("HF_XFER_DATA_DIR") or Path(__file__).parents[2] / "shared" / "data")


@pytest.fixture
def real_data(monkeypatch):
    if not (DATA / "conll2017").is_dir():
        pytest.skip("needs the shared tasks' data in HF_XFER_DATA_DIR")
    monkeypatch.setenv("HF_XFER_DATA_DIR", str(DATA.resolve()))
    return DATA


@pytest.fixture(scope="session")
def words(tmp_path_factory):
    """The demo's word lists, and short ones cut from them."""
    folder = tmp_path_factory.mktemp("words")
    write_demo(folder)
    data = folder / "data"
    for name, whole, count in [
        ("es", "spanish-train", 60),
        ("dev", "spanish-dev", 20),
        ("test", "spanish-test", 30),
        ("pt", "portuguese", 100),
    ]:
        lines = (data / f"{whole}.tsv").read_text("utf-8").splitlines(keepends=True)
        (data / f"{name}.tsv").write_text("".join(lines[:count]), "utf-8")
    return data


@pytest.fixture(scope="session")
def texts(tmp_path_factory):
    folder = tmp_path_factory.mktemp("texts")
    write_text_corpus(folder)
    return folder


@pytest.fixture
def inflection_study(words):
    files = {"train": "es.tsv", "dev": "dev.tsv", "test": "test.tsv"}
    return {
        "task": "inflection",
        "target": {"name": "es", **{key: str(words / name) for key, name in files.items()}},
        "sources": {"pt": str(words / "pt.tsv")},
        "target_sizes": [40],
        "conditions": ["none", "original", "l-ciph"],
        "seeds": [1, 2],
        "training": SMALL_PAPER | {"epochs": 2},
    }


@pytest.fixture
def lm_study(texts):
    return {
        "task": "lm",
        "target": {"name": "it", "text": str(texts / "it.txt")},
        "sources": {"fr": str(texts / "fr.txt")},
        "source_size": 3000,
        "target_sizes": [1000],
        "conditions": ["none", "joint"],
        "benchmarks": {"agreement": str(texts / "pairs.tab")},
        "training": SMALL_LM | {"epochs": 1},
    }


@pytest.fixture(scope="session")
def paper_model(words, tmp_path_factory):
    out = tmp_path_factory.mktemp("models") / "paper-model"
    options = {"dev": words / "dev.tsv", "recipe": "paper", "epochs": 8, **SMALL_PAPER}
    hf_xfer.train_inflection(words / "spanish-train.tsv", out, **options)
    return out


@pytest.fixture(scope="session")
def best_model(words, tmp_path_factory):
    out = tmp_path_factory.mktemp("models") / "best-model"
    options = {"source": words / "portuguese.tsv", "dev": words / "spanish-dev.tsv", **SMALL_BEST}
    hf_xfer.train_inflection(words / "es.tsv", out, epochs=4, **options)
    return out


@pytest.fixture(scope="session")
def language_model(texts, tmp_path_factory):
    out = tmp_path_factory.mktemp("models") / "language-model"
    # With fewer or larger steps, rounding decides whether the model learns agreement.
    settings = SMALL_LM | {"epochs": 12, "dropout": 0, "learning_rate": 5, "clip": 1}
    hf_xfer.train_lm({"it": texts / "it.txt", "fr": texts / "fr.txt"}, out, **settings)
    return out
