"""Time each feature beside its peer, and print the tables of `docs/performance.md`.

Needs Linux. The part `corpus` needs --text, and `gpu` needs a GPU.
"""

import argparse
import functools
import itertools
import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import stock_benchmark

from hf_xfer.inflection.word_lists import Reading, read_rows
from hf_xfer.tasks import load_study

TIMED = Path(__file__).with_name("timed")
OURS, COMMAND = [sys.executable, TIMED / "ours.py"], [Path(sys.executable).with_name("hf-xfer")]
TIMED_COMMAND = [sys.executable, TIMED / "command.py"]
TRAINING_ROWS, RUNS = 12_200, 8
STUDY = {
    "task": "inflection",
    "sources": {"catalan": "conll2017:catalan"},
    "conditions": ["original"],
    "recipe": "paper",
}
MATRIX_TARGETS = ["spanish", "italian", "french", "portuguese", "czech", "slovak", "polish"]
MATRIX_TARGETS += ["russian", "ukrainian", "dutch", "english", "danish", "swedish", "german"]
MATRIX_TARGETS += ["latin", "irish"]
RACING_ARCHITECTURES = ["HardAttentionLSTM", "PointerGeneratorLSTM", "TransducerLSTM"]
RACING_SIZES = [(1, 1), (1, 2), (1, 3), (1, 5), (1, 8), (2, 8), (4, 12)]  # members and epochs
USUAL_PARTS = ["start", "training", "inflecting", "lstm", "fast", "agreement"]
USUAL_PARTS += ["scale", "matrix", "report", "stock", "best", "best_large"]


def measure(command, cores=1, status=0):
    """Run a command on so many cores, or on all with None.

    Returns its `whole` time by both clocks, the peak `memory` in MB of its largest process, and
    whatever its last line of output holds as JSON.
    """
    allowed = sorted(os.sched_getaffinity(0))[:cores]
    environment = os.environ | {"OMP_NUM_THREADS": str(len(allowed)), "WANDB_MODE": "disabled"}
    with tempfile.TemporaryFile("w+") as output, tempfile.TemporaryFile("w+") as errors:
        started = time.perf_counter()
        process = subprocess.Popen(
            list(map(str, command)),
            stdout=output,
            stderr=errors,
            env=environment,
            preexec_fn=lambda: os.sched_setaffinity(0, allowed),
        )
        _, code, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - started
        output.seek(0), errors.seek(0)
        if os.waitstatus_to_exitcode(code) != status:
            sys.exit(f"{command} failed:\n{errors.read()[-3000:]}")
        last = (output.read().splitlines() or [""])[-1]
    whole = {"seconds": seconds, "cpu_seconds": usage.ru_utime + usage.ru_stime}
    printed = json.loads(last) if last[:1] == "{" else {}
    return {"whole": whole, "memory": usage.ru_maxrss / 1024} | printed


def _figure(rate, memory):
    return f"{float(f'{rate:.3g}'):,g} ({memory:,.0f} MB)"


def show(work, unit, ours, memory, peer=None, peer_memory=None):
    compared = f"{_figure(peer, peer_memory)} | {ours / peer:.2f}×" if peer else " | "
    print(f"| {work} | {unit} | {_figure(ours, memory)} | {compared} |", flush=True)


class Benchmark:
    """Each method that `--only` can name prints some lines of the table."""

    def __init__(self, folder, peers, clock, text):
        self.folder, self.python_of_peers, self.clock, self.text = folder, peers, clock, text
        self.peers = [peers, TIMED / "peers.py"]
        spanish, catalan = (
            read_rows(f"conll2017:{name}", Reading()) for name in ("spanish", "catalan")
        )
        lists = {
            "target": spanish[:200],
            "dev": spanish[-100:],
            "words-10000": spanish[1000:11_000],
        }
        lists["words-100000"] = lists["words-10000"] * 10
        for name, rows in lists.items():
            self.write_rows(f"{name}.tsv", rows)
        # The peer reads the same symbols in one sequence, as the paper's model does.
        for name, parts in {
            "train": {"ES": lists["target"], "CA": catalan},
            "dev": {"ES": lists["dev"]},
            "words": {"ES": lists["words-10000"]},
        }.items():
            self.write(
                f"peer-{name}.tsv",
                (
                    " ".join([language, *row.tags, *row.lemma.replace(" ", "_")]) + f"\t{row.form}"
                    for language, rows in parts.items()
                    for row in rows
                ),
            )
        study = STUDY | {"seeds": list(range(RUNS)), "training": {"epochs": 1}}
        study["target"] = {"name": "spanish", "train": "target.tsv", "dev": "dev.tsv"}
        self.write("study.yaml", [json.dumps(study)])

    def write(self, name, lines):
        (self.folder / name).write_text("".join(f"{line}\n" for line in lines), "utf-8")

    def write_rows(self, name, rows):
        self.write(name, (f"{row.lemma}\t{row.form}\t{row.typed_tags}" for row in rows))

    def rate(self, amount, result, part=None):
        """The rate and the memory, as `show` takes them. `part` names one of several timings."""
        return amount / (result[part] if part else result)[self.clock], result["memory"]

    def study(self, out, *overrides, study=None):
        """The arguments that run a study."""
        settings = (f"--set={each}" for each in overrides)
        return ["study", study or self.folder / "study.yaml", "--out", self.folder / out, *settings]

    @functools.cached_property
    def peers_run(self):
        return measure([*self.peers, "train", self.folder])

    @functools.cached_property
    def single_run(self):
        files = ["--target", self.folder / "target.tsv", "--dev", self.folder / "dev.tsv"]
        files += ["--source", "conll2017:catalan", "--out", self.folder / "single"]
        return measure(
            [*TIMED_COMMAND, "train", "inflection", *files, "--recipe=paper", "--epochs=1"]
        )

    def start(self):
        def fastest(command, status=0):
            results = (measure(command, 1, status) for _ in range(3))
            return max(self.rate(1, result, "whole") for result in results)

        peer = fastest([Path(self.python_of_peers).with_name("yoyodyne"), "--help"])
        show("`--help`", "calls/s", *fastest([*COMMAND, "--help"]), *peer)
        mistake = [*COMMAND, "study", "jin-kann-2017", "--set", "seedz=1", "--dry-run"]
        show("An error in a study", "calls/s", *fastest(mistake, 2), *peer)

    def training(self):
        stack = measure([*TIMED_COMMAND, *self.study("one")])
        for runs, work, ours in ((RUNS, "8 runs", stack), (1, "One run", self.single_run)):
            for name, part in (("loop", None), ("whole command", "whole")):
                rates = self.rate(runs * TRAINING_ROWS, ours, part)
                peer = self.rate(TRAINING_ROWS, self.peers_run, part)
                show(f"{work}, {name}", "examples/s", *rates, *peer)
        if self.clock != "seconds":
            return
        two = measure([*COMMAND, *self.study("two")], 2)
        # A record's seconds are those of one core.
        records = (self.folder / "two").rglob("record.json")
        two["seconds"] = sum(json.loads(path.read_text())["seconds"] for path in records) / 2
        for name, part in (("loop", None), ("whole command", "whole")):
            both, one = (self.rate(RUNS * TRAINING_ROWS, each, part) for each in (two, stack))
            show(f"8 runs, two cores against one, {name}", "examples/s", *both, *one)

    def inflecting(self):
        _ = self.peers_run, self.single_run  # these leave the two models
        for beams, peer_words in ((1, 2048), (5, 256)):
            peer = measure([*self.peers, "inflect", self.folder, beams, peer_words])
            ours = measure([*OURS, "inflect", self.folder, beams])
            for interface in ("function", "generate", "pipeline"):
                many, few = (self.rate(n, ours, f"{interface} {n}") for n in (10_000, 100))
                work = f"Beam {beams}, {interface}"
                show(f"{work}, 10,000 words", "words/s", *many, *self.rate(peer_words, peer))
                show(f"{work}, 100 words", "words/s", *few)
            for count in (10_000, 100_000) if beams == 1 else (10_000,):
                files = self.folder / "single", self.folder / f"words-{count}.tsv"
                result = measure([*COMMAND, "inflect", *files, "--beams", beams])
                work = f"Beam {beams}, whole command, {count:,} words"
                show(work, "words/s", *self.rate(count, result, "whole"))
            letters = f"{ours['letters']:.1f}, peer {peer['letters']:.1f}"
            print(f"Mean letters written: {letters}", file=sys.stderr)

    def best(self, sizes=(("low", 100), ("medium", 1000))):
        """The whole command on two cores, by the clock, for Spanish without dev rows."""
        for size, rows in sizes:
            files = "--target", f"conll2017:spanish-train-{size}", "--out", self.folder / size
            result = measure([*COMMAND, "train", "inflection", *files], 2)
            seconds = result["whole"]["seconds"]
            show(f"Training `best` on {rows:,} rows", "s", seconds, result["memory"])
            result = measure([*OURS, "inflect_with_best", self.folder, size])
            for search in ("exact", "greedy"):
                show(f"Its {search} search", "words/s", *self.rate(5000, result, search))

    def best_large(self):
        self.best([("high", 10_000)])

    def race(self):
        """How soon `best` reaches the best dev accuracy of yoyodyne on 1,000 rows of Spanish."""
        train, dev = self.folder / "train-medium.tsv", self.folder / "dev-medium.tsv"
        for path, name in ((train, "train-medium"), (dev, "dev")):
            self.write_rows(path.name, read_rows(f"conll2017:spanish-{name}", Reading()))
        peers = []
        for name in RACING_ARCHITECTURES:
            script = TIMED / "yoyodyne_race.py"
            peers.append(peer := measure([self.python_of_peers, script, "train", name, train, dev]))
            work = f"{name}: {peer['accuracy']:.1%} after {peer['epochs']} epochs"
            show(work, "s", peer[self.clock], peer["memory"])
        peer = max(peers, key=lambda each: each["accuracy"])
        for members, epochs in RACING_SIZES:
            out = self.folder / f"race-{members}-{epochs}"
            options = ["--target", train, "--dev", dev, "--out", out, "--epochs", epochs]
            ours = measure([*TIMED_COMMAND, "train", "inflection", *options, f"--set={members=}"])
            accuracy = json.loads((out / "record.json").read_text())["dev_accuracy"]
            work = f"`best` with {members=} and {epochs=}: {accuracy:.1%}"
            show(work, "s", ours[self.clock], ours["memory"])
            if accuracy >= peer["accuracy"]:
                show("Reaching that accuracy", "runs/s", *self.rate(1, ours), *self.rate(1, peer))
                return

    def language_model(self, recipe, words, steps, peer_steps, cores):
        ours = measure([*OURS, "language_model", self.folder, recipe, words, steps], cores)
        peer = measure([*self.peers, "language_model", recipe, words, peer_steps], cores)
        rates, peer_rates = (self.rate(each["tokens"], each) for each in (ours, peer))
        show(f"Training `{recipe}`, {words:,} words", "tokens/s", *rates, *peer_rates)

    def lstm(self):
        self.language_model("lstm", 100_000, steps=2, peer_steps=2, cores=None)

    def fast(self):
        self.language_model("fast", 50_000, steps=100, peer_steps=3, cores=1)

    def agreement(self):
        pairs = measure([*OURS, "write_language_model", self.folder], None)["pairs"]
        ours, peer = (
            measure([*side, "agreement", self.folder], None) for side in (OURS, self.peers)
        )
        if abs(ours["total"] / peer["total"] - 1) > 1e-4:
            sys.exit(f"The scores differ: {ours['total']} against {peer['total']}.")
        show("Agreement, scoring", "items/s", *self.rate(pairs, ours), *self.rate(pairs, peer))
        whole = measure([*COMMAND, "evaluate", self.folder / "lm", "gulordava:italian"], None)
        rates, peer_rates = (self.rate(pairs, each, "whole") for each in (whole, peer))
        show("Agreement, whole command", "items/s", *rates, *peer_rates)

    def scale(self):
        for runs in (RUNS, 10 * RUNS):
            sizes = f"seeds={list(range(runs))}", "source_size=200", "dev_size=5"
            result = measure([*COMMAND, *self.study(f"runs-{runs}", *sizes)], 2)
            show(f"A study of {runs} short runs", "runs/s", *self.rate(runs, result, "whole"))

    def matrix(self):
        def run(targets, seeds):
            files = {"train": "conll2017:{}-train-medium", "dev": "conll2017:{}-dev"}
            study = STUDY | {"seeds": list(range(seeds)), "training": {"epochs": 2}}
            study |= {"target_sizes": [100], "source_size": 500, "dev_size": 20}
            study["targets"] = {
                name: {split: at.format(name) for split, at in files.items()}
                for name in MATRIX_TARGETS[:targets]
            }
            name = f"matrix-{targets}-{seeds}"
            self.write(f"{name}.yaml", [json.dumps(study)])
            result = measure(
                [*TIMED_COMMAND, *self.study(name, study=self.folder / f"{name}.yaml")]
            )
            return self.rate(targets * seeds * 2 * 600, result)

        one_target = run(1, 16)
        for targets in (4, 16):
            work = f"16 runs with {targets} targets, against one target"
            show(work, "examples/s", *run(targets, 16 // targets), *one_target)

    def report(self):
        runs = measure([*OURS, "write_results", self.folder])["runs"]
        result = measure([*COMMAND, "report", self.folder / "made-up"])
        show(f"A report of {runs:,} runs", "runs/s", *self.rate(runs, result, "whole"))

    def tricks(self):
        for trick, runs in itertools.product(("derivatives", "allocator"), (1, RUNS)):
            gain = measure([sys.executable, TIMED / "tricks.py", trick, self.folder, runs])["gain"]
            print(f"| {trick.title()}, a stack of {runs} | | | | {gain:.2f}× |", flush=True)
        _ = self.single_run
        gain = measure([sys.executable, TIMED / "tricks.py", "prefixes", self.folder])["gain"]
        print(f"| Shared prefixes, greedy | | | | {gain:.2f}× |")

    def stock(self):
        stock_benchmark.compare(self.folder, self.python_of_peers, measure, show, clock=self.clock)

    def corpus(self):
        for size in (16_000_000, 160_000_000):
            code = (
                "import json, os; from hf_xfer.lm import mix, preparation\n"
                f"os.environ['HF_XFER_CACHE'] = {str(self.folder)!r}\n"
                f"text = preparation.prepare_corpus({self.text}, 'fr', {size}, 100_000, 'utf-8')\n"
                "text.frequent_words(None, 50_000); tokens = text.tokens('train')\n"
                "mix.Mix([mix.Part('fr', tokens, None)]).shuffle(1, 0)\n"
                "print(json.dumps({'tokens': len(tokens)}))"
            )
            result = measure([sys.executable, "-c", code])
            millions = result["tokens"] / 1e6
            rate = self.rate(millions, result, "whole")
            show(f"Preparing {millions:.0f}M tokens", "M tokens/s", *rate)

    def curves(self):
        for precision in ("auto", "float32"):
            result = measure([*OURS, "curve", self.folder, precision], 2)
            for key in ("loss", "dev_accuracy"):
                values = " | ".join(f"{value:.3f}" for value in result[key])
                print(f"| {key}, {precision} | {values} |")

    def gpu(self):
        if not measure([*OURS, "has_gpu"], None)["gpu"]:
            sys.exit("There is no GPU.")
        check = Path(__file__).parents[1] / "tests" / "training" / "test_gpu.py"
        measure([sys.executable, "-m", "pytest", check, "-m", ""], None)
        peer = measure([*self.peers, "train", self.folder], None)
        ours = measure([*COMMAND, *self.study("table", study="jin-kann-2017")], None)
        experiment = load_study("jin-kann-2017").experiment()
        examples = sum(experiment.workload(run).work for run in experiment.runs)
        work = f"Table 4 in {ours['whole']['seconds'] / 60:.1f} minutes"
        rates = self.rate(examples, ours, "whole")
        show(work, "examples/s", *rates, *self.rate(TRAINING_ROWS, peer))
        self.language_model("lstm", 100_000, steps=200, peer_steps=200, cores=None)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--peers", required=True, help="the Python of the peers' environment")
    parts = [*USUAL_PARTS, "corpus", "curves", "tricks", "race", "gpu"]
    parser.add_argument("--only", nargs="+", default=USUAL_PARTS, choices=parts)
    parser.add_argument("--cpu-time", action="store_true", help="for a machine that is busy")
    parser.add_argument("--text", nargs="+", default=[], help="files with 160M tokens of French")
    arguments = parser.parse_args()
    peers, clock = (
        os.path.abspath(arguments.peers),
        "cpu_seconds" if arguments.cpu_time else "seconds",
    )
    with tempfile.TemporaryDirectory() as folder:
        benchmark = Benchmark(Path(folder), peers, clock, arguments.text)
        print("| Work | Unit | hf-xfer | Peer | Ratio |\n|---|---|--:|--:|--:|")
        for part in arguments.only:
            getattr(benchmark, part)()


if __name__ == "__main__":
    main()
