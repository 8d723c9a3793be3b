"""Small settings, a toy corpus, and ways to run real processes."""

import contextlib
import json
import os
import random
import re
import shutil
import socket
import subprocess
import sys
import time

import yaml

from hf_xfer.inflection.conditions import parse_condition
from hf_xfer.inflection.job import InflectionJob
from hf_xfer.studies.runs import Run

SMALL_PAPER = {"hidden_size": 24, "embedding_size": 16, "initialization": "random"}
SMALL_BEST = {
    "hidden_size": 24,
    "embedding_size": 24,
    "joint_size": 32,
    "members": 1,
    "source_pace": 1,
    "batch_size": 16,
    "learning_rate": 0.02,
    "dropout": 0.1,
}
SMALL_LM = {"hidden_size": 24, "batch_size": 8, "bptt": 12, "dropout": 0.1, "learning_rate": 20}
SMALL_FAST = {
    "hidden_size": 24,
    "embedding_size": 16,
    "batch_size": 8,
    "bptt": 12,
    "learning_rate": 0.02,
    "frequent_words": 4,
    "negatives": 8,
}
CHROMIUM = shutil.which("chromium") or shutil.which("google-chrome")
COMMAND = [sys.executable, "-m", "hf_xfer"]

# Model-written. Each entry is singular and plural.
GRAMMAR = {
    "it": {
        "nouns": [("il gatto", "i gatti"), ("la casa", "le case"), ("l'amico", "gli amici")],
        "verbs": [("dorme", "dormono"), ("cade", "cadono"), ("resta", "restano")],
        "adverbs": ["oggi", "spesso", "non", "taxi"],
    },
    "fr": {
        "nouns": [("le chat", "les chats"), ("la maison", "les maisons"), ("l'ami", "les amis")],
        "verbs": [("dort", "dorment"), ("tombe", "tombent"), ("reste", "restent")],
        "adverbs": ["souvent", "encore", "non", "taxi"],
    },
}


def write_text_corpus(folder):
    """Sentences whose verb agrees with the subject, a treebank of them, and minimal pairs."""
    rng = random.Random(0)
    for language, parts in GRAMMAR.items():
        lines, treebank = [], []
        for _ in range(800):
            number = rng.randrange(2)
            noun, verb = (rng.choice(parts[kind])[number] for kind in ("nouns", "verbs"))
            adverbs = rng.sample(parts["adverbs"], rng.randrange(2))
            lines.append(" ".join([noun, *adverbs, verb]) + ".\n")
            tags = ["DET", "NOUN", *["ADV"] * len(adverbs), "VERB"]
            tagged = enumerate(zip(re.findall(r"\w+'?", lines[-1]), tags, strict=True), 1)
            treebank.append(
                "".join(f"{i}\t{w}\t_\t{t}\t_\t_\t0\t_\t_\t_\n" for i, (w, t) in tagged)
            )
        (folder / f"{language}.txt").write_text("".join(lines))
        (folder / f"{language}.conllu").write_text("\n".join(treebank[:60]))
    rows = ["pattern\tconstr_id\tform\tclass\ttype\tprefix\tn_attr\tfreq"]
    verbs = [*GRAMMAR["it"]["verbs"], ("vola", "volano")]  # the last is not in the text
    for index, noun in enumerate(GRAMMAR["it"]["nouns"]):
        for number in range(2):
            for rank, verb in enumerate(verbs):
                kind = "generated" if rank else "original"
                for label, side in (("correct", number), ("wrong", 1 - number)):
                    cells = [f"P{index}", 2 * index + number, verb[side], label, kind]
                    rows.append("\t".join(map(str, [*cells, f"{noun[number]} oggi", 0, 9 - side])))
    (folder / "pairs.tab").write_text("\n".join(rows) + "\n")


def trainer_for(experiment, runs):
    """The trainer of one stack, on the CPU."""
    from accelerate import Accelerator

    jobs = list(map(experiment.job, runs))
    return experiment.recipe(runs[0]).trainer(jobs, Accelerator(cpu=True))


def inflection_job(target, source, condition="original", seed=1, *, size=None, **options):
    """A job without a study. `options` may give its `id`, `settings` and `dev` rows."""
    size = len(source) if size is None else size
    cell = {"source": "other", "source_size": size, "target_size": len(target), "seed": seed}
    run = Run(id=options.get("id", "a"), target="own", recipe="", condition=condition, **cell)
    settings, dev = options.get("settings"), options.get("dev", [])
    return InflectionJob(run, settings, parse_condition(condition), target, source, dev)


def interrupt(*_):
    """In the place of a method, this is Ctrl-C at that moment."""
    raise KeyboardInterrupt


def run(command, *, status=0, env=None, **options):
    environment = os.environ | (env or {})
    arguments = [str(part) for part in command]
    result = subprocess.run(arguments, capture_output=True, text=True, env=environment, **options)
    assert result.returncode == status, result.stderr[-3000:]
    return result


def cli(*arguments, **options):
    result = run([*COMMAND, *arguments], **options)
    assert "Traceback" not in result.stderr
    return result


def run_without_package(code, **options):
    """Python in which `import hf_xfer` fails."""
    blocked = f"import sys; sys.modules['hf_xfer'] = None\n{code}"
    return run([sys.executable, "-c", blocked], stdin=subprocess.DEVNULL, **options).stdout


def free_port():
    with socket.socket() as free:
        free.bind(("127.0.0.1", 0))
        return free.getsockname()[1]


@contextlib.contextmanager
def page_at(command, env=None, **options):
    """Run a command that serves a Gradio page, and yield the page's address."""
    port = free_port()
    environment = os.environ | {"GRADIO_SERVER_PORT": str(port)} | (env or {})
    with subprocess.Popen(list(map(str, command)), env=environment, **options) as server:
        try:
            while True:
                assert server.poll() is None
                with socket.socket() as probe:
                    if not probe.connect_ex(("127.0.0.1", port)):
                        break
                time.sleep(0.1)
            yield f"http://127.0.0.1:{port}"
        finally:
            server.kill()


def python_blocks(markdown):
    return re.findall(r"```python\n(.*?)```", markdown, re.DOTALL)


def write_study(study, folder):
    (folder / "study.yaml").write_text(yaml.safe_dump(study))
    return folder / "study.yaml"


def results(folder):
    """Each run's record by id, without its running time."""
    lines = (folder / "results.jsonl").read_text("utf-8").splitlines()
    return {record["id"]: record | {"seconds": 0} for record in map(json.loads, lines)}


def weights(folder):
    from safetensors.torch import load_file

    paths = sorted(folder.rglob("model.safetensors"))
    assert paths
    return {str(path.relative_to(folder)): load_file(path) for path in paths}
