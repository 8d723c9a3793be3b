"""Time each feature beside its peer, and print the tables of `docs/performance.md`.

Needs Linux and a quiet machine. The part `corpus` needs --text, and `gpu` needs a GPU.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from hf_xfer.inflection.word_lists import Reading, read_rows

TIMED = Path(__file__).with_name("timed")
OURS, COMMAND = [sys.executable, TIMED / "ours.py"], [Path(sys.executable).with_name("hf-xfer")]
TRAINING_ROWS, RUNS = 12_200, 8


def measure(command, cores=1, status=0):
    """Wall seconds, peak memory in MB of the largest process, and the last line of output."""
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
    return {"wall": seconds, "memory": usage.ru_maxrss / 1024} | (
        json.loads(last) if last[:1] == "{" else {}
    )


def show(work, unit, ours, memory, peer=None, peer_memory=None):
    compared = f"{peer:,.4g} ({peer_memory:,.0f} MB) | {ours / peer:.1f}×" if peer else " | "
    print(f"| {work} | {unit} | {ours:,.5g} ({memory:,.0f} MB) | {compared} |", flush=True)


class Benchmark:
    def __init__(self, folder, peers, text):
        self.folder, self.text = folder, text
        self.peers, self.yoyodyne = [peers, TIMED / "peers.py"], Path(peers).with_name("yoyodyne")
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
            self.write(f"{name}.tsv", (f"{r.lemma}\t{r.form}\t{r.typed_tags}" for r in rows))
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
        study = {
            "task": "inflection",
            "target": {"name": "spanish", "train": "target.tsv", "dev": "dev.tsv"},
            "sources": {"catalan": "conll2017:catalan"},
            "conditions": ["original"],
            "seeds": list(range(RUNS)),
            "training": {"epochs": 1},
        }
        self.write("study.yaml", [json.dumps(study)])

    def write(self, name, lines):
        (self.folder / name).write_text("".join(f"{line}\n" for line in lines), "utf-8")

    def study(self, out, cores, *overrides, study=None):
        command = [
            *COMMAND,
            "study",
            study or self.folder / "study.yaml",
            "--out",
            self.folder / out,
        ]
        result = measure([*command, *(f"--set={each}" for each in overrides)], cores)
        return result | {"seconds": self.training_seconds(self.folder / out)}

    @staticmethod
    def training_seconds(folder):
        return sum(json.loads(path.read_text())["seconds"] for path in folder.rglob("record.json"))

    def inflection(self):
        peer = measure([*self.peers, "train", self.folder])
        files = ["--target", self.folder / "target.tsv", "--dev", self.folder / "dev.tsv"]
        options = ["--source", "conll2017:catalan", "--recipe", "paper", "--epochs", 1]
        single = measure(
            [*COMMAND, "train", "inflection", *files, *options, "--out", self.folder / "single"]
        )
        single["seconds"] = self.training_seconds(self.folder / "single")
        one, two = self.study("one", 1), self.study("two", 2)
        for work, runs, ours in (("Training, 8 runs", RUNS, one), ("Training, 1 run", 1, single)):
            for part, key in (("loop", "seconds"), ("whole command", "wall")):
                rates = runs * TRAINING_ROWS / ours[key], TRAINING_ROWS / peer[key]
                show(
                    f"{work}, {part}",
                    "examples/s",
                    rates[0],
                    ours["memory"],
                    rates[1],
                    peer["memory"],
                )
        # A record's seconds are those of one core.
        for part, times in (
            ("loop", (two["seconds"] / 2, one["seconds"])),
            ("whole command", (two["wall"], one["wall"])),
        ):
            rates = [RUNS * TRAINING_ROWS / seconds for seconds in times]
            show(
                f"8 runs, 2 cores against 1, {part}",
                "examples/s",
                rates[0],
                two["memory"],
                rates[1],
                one["memory"],
            )
        for beams, peer_words in ((1, 2048), (5, 256)):
            self.decoding(beams, peer_words)

    def compiled(self):
        ours = measure([*OURS, "compiled", self.folder])
        work = f"8 runs, compiled in {ours['compiling']:.0f} s, against not compiled"
        show(work, "examples/s", ours["compiled"], ours["memory"], ours["plain"], ours["memory"])

    def decoding(self, beams, peer_words):
        peer = measure([*self.peers, "inflect", self.folder, beams, peer_words])
        ours, rate = measure([*OURS, "inflect", self.folder, beams]), peer_words / peer["seconds"]
        for interface in ("function", "generate", "pipeline"):
            work = f"Beam {beams}, {interface}"
            show(
                f"{work}, 10,000 words",
                "words/s",
                10_000 / ours[f"{interface} 10000"],
                ours["memory"],
                rate,
                peer["memory"],
            )
            show(f"{work}, 100 words", "words/s", 100 / ours[f"{interface} 100"], ours["memory"])
        for count in (10_000, 100_000) if beams == 1 else (10_000,):
            words = self.folder / f"words-{count}.tsv"
            result = measure([*COMMAND, "inflect", self.folder / "single", words, "--beams", beams])
            show(
                f"Beam {beams}, whole command, {count:,} words",
                "words/s",
                count / result["wall"],
                result["memory"],
            )
        print(
            f"Mean letters written: {ours['letters']:.1f}, peer {peer['letters']:.1f}",
            file=sys.stderr,
        )

    def language_model(self, steps=2):
        ours, peer = (
            measure([*side, "language_model", steps], None) for side in (OURS, self.peers)
        )
        rates = [steps * 64 * 35 / each["seconds"] for each in (ours, peer)]
        show(
            "Language model, 2×650, 100,000 words",
            "tokens/s",
            rates[0],
            ours["memory"],
            rates[1],
            peer["memory"],
        )

    def agreement(self):
        measure([*OURS, "write_language_model", self.folder], None)
        ours, peer = (
            measure([*side, "agreement", self.folder], None) for side in (OURS, self.peers)
        )
        if abs(ours["total"] / peer["total"] - 1) > 1e-4:
            sys.exit(f"The scores differ: {ours['total']} against {peer['total']}.")
        whole = measure([*COMMAND, "evaluate", self.folder / "lm", "gulordava:italian"], None)
        show(
            "Agreement, scoring",
            "items/s",
            1190 / ours["seconds"],
            ours["memory"],
            1190 / peer["seconds"],
            peer["memory"],
        )
        show(
            "Agreement, whole command",
            "items/s",
            1190 / whole["wall"],
            whole["memory"],
            1190 / peer["wall"],
            peer["memory"],
        )

    def start(self):
        def fastest(command, status=0):
            return min(
                (measure(command, 1, status) for _ in range(3)), key=lambda each: each["wall"]
            )

        peer = fastest([self.yoyodyne, "--help"])
        mistake = [*COMMAND, "study", "jin-kann-2017", "--set", "seedz=1", "--dry-run"]
        for work, ours in (
            ("--help", fastest([*COMMAND, "--help"])),
            ("An error in a study", fastest(mistake, 2)),
        ):
            show(
                work, "calls/s", 1 / ours["wall"], ours["memory"], 1 / peer["wall"], peer["memory"]
            )

    def scale(self):
        for runs in (RUNS, 10 * RUNS):
            result = self.study(
                f"runs-{runs}", 2, f"seeds={list(range(runs))}", "source_size=200", "dev_size=5"
            )
            show(
                f"A study of {runs} short runs, whole command",
                "runs/s",
                runs / result["wall"],
                result["memory"],
            )

    def corpus(self):
        for size in (16_000_000, 160_000_000):
            code = (
                "import os, json; from hf_xfer.lm import corpus, mix\n"
                f"os.environ['HF_XFER_CACHE'] = {str(self.folder)!r}\n"
                f"text = corpus.prepare_corpus({self.text}, 'fr', {size}, 100_000, 'utf-8')\n"
                "text.frequent_words(None, 50_000); tokens = text.tokens('train')\n"
                "mix.Mix([mix.Part('fr', tokens, None)]).shuffle(1, 0)\n"
                "print(json.dumps({'tokens': len(tokens)}))"
            )
            result = measure([sys.executable, "-c", code], 2)
            rate = result["tokens"] / result["wall"] / 1e6
            show(
                f"Preparing {result['tokens'] / 1e6:.0f}M tokens",
                "M tokens/s",
                rate,
                result["memory"],
            )

    def curves(self):
        for mode in ("default", "plain", "sorted"):
            result = measure([*OURS, "curve", self.folder, mode], 2)
            for key in ("loss", "dev_accuracy"):
                print(f"| {mode}, {key} | {' | '.join(f'{value:.3f}' for value in result[key])} |")

    def gpu(self):
        check = Path(__file__).parents[1] / "tests" / "test_gpu.py"
        if not measure([*OURS, "write_language_model", self.folder], None)["gpu"]:
            sys.exit("There is no GPU.")
        measure([sys.executable, "-m", "pytest", check, "-m", ""], None)
        peer = measure([*self.peers, "train", self.folder], None)
        ours = self.study("table", None, study="jin-kann-2017")
        examples = 150 * 175 * (12_050 + 12_200)
        rates = examples / ours["wall"], TRAINING_ROWS / peer["seconds"]
        show(
            f"Table 4 in {ours['wall'] / 60:.1f} minutes",
            "examples/s",
            rates[0],
            ours["memory"],
            rates[1],
            peer["memory"],
        )
        self.language_model(200)


def main():
    usual = ["start", "inflection", "compiled", "language_model", "agreement", "scale"]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--peers", required=True, help="the Python of the peers' environment")
    parser.add_argument(
        "--only", nargs="+", default=usual, choices=[*usual, "corpus", "curves", "gpu"]
    )
    parser.add_argument("--text", nargs="+", default=[], help="files with 160M tokens of French")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        benchmark = Benchmark(Path(folder), os.path.abspath(arguments.peers), arguments.text)
        print("| Work | Unit | hf-xfer | Peer | Ratio |\n|---|---|--:|--:|--:|")
        for part in arguments.only:
            getattr(benchmark, part)()


if __name__ == "__main__":
    main()
