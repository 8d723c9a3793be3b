"""A language-model study: its corpora and benchmarks, and each run's training text."""

import logging
from collections.abc import Hashable
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ..inflection.scores import agreement_report, judge_pairs, outcome_string, unigram_outcomes
from ..io.files import digest, write_text
from ..studies import records
from ..studies.definition import Study
from ..studies.experiment import Experiment
from ..studies.settings import Invalid, LanguageModelSettings, Run
from .corpus import Corpus, Tokens, content_digest, prepare_corpus
from .minimal_pairs import read_pairs
from .mix import Part
from .treebanks import read_treebank

if TYPE_CHECKING:
    import torch
    from accelerate import Accelerator

    from .recipes.lstm_trainer import LanguageModelTask, Phase
    from .vocabulary import WordVocabulary

log = logging.getLogger(__name__)


class LanguageModelExperiment(Experiment):
    unit = "tokens"
    is_data_parallel = True

    def __init__(self, study: Study) -> None:
        super().__init__(study)
        self.target = study.target.name
        self.pairs = {
            name: read_pairs(where, study.encoding) for name, where in study.benchmarks.items()
        }
        self.treebanks = {
            name: read_treebank(Path(where), study.encoding)
            for name, where in study.treebanks.items()
        }
        texts = {self.target: study.target.text or [], **study.sources}
        if self.treebanks and not (
            self.target in self.treebanks and self.treebanks.keys() <= texts.keys()
        ):
            raise Invalid(
                ("treebanks",), "name each after its language, and give one for the target."
            )
        self.corpora: dict[str, Corpus] = {}
        available = {}
        for name, locations in texts.items():
            key = "target_sizes" if name == self.target else "source_size"
            size = (
                max(study.target_sizes, default=None) if name == self.target else study.source_size
            )
            corpus = prepare_corpus(locations, name, size, study.held_out_size, study.encoding)
            self.corpora[name], available[name] = corpus, len(corpus.tokens("train"))
            if size and size > available[name]:
                problem = f"{size:,} is beyond the {available[name]:,} training tokens of {name}."
                raise Invalid((key,), f"{problem} Lower it, or add text.")
            counts = (
                f"{len(corpus.tokens(split)):,} {split}" for split in ("train", "dev", "test")
            )
            log.info("%s: %s tokens.", name, ", ".join(counts))
        self.sizes = study.target_sizes or [available[self.target]]
        source_sizes = {
            source: study.source_size or max(available[name] for name in names)
            for source, names in study.source_groups.items()
        }
        self.runs = study.runs(self.sizes, source_sizes)
        for run in self.runs:
            if min(self._phase_sizes(run)) < 2 * (batch := self.settings(run).batch_size):
                problem = (
                    f"{run.id} has too little text for {batch} streams. Lower it, or add text."
                )
                raise Invalid(("training", "batch_size"), problem)
        self.data_digests = {
            "target.text": digest(
                [content_digest(texts[self.target]), study.held_out_size, study.encoding]
            ),
            "benchmarks": digest(self.pairs),
            "treebanks": digest(self.treebanks),
        } | {
            f"sources.{n}": digest([content_digest(texts[n]), study.source_size])
            for n in study.sources
        }

    def settings(self, run: Run) -> LanguageModelSettings:
        settings = self.study.settings(run.variant)
        assert isinstance(settings, LanguageModelSettings)
        return settings

    def _texts(self, run: Run) -> list[list[tuple[str, Tokens, int]]]:
        """For each phase: each language, its text, and how often an epoch repeats that."""
        target = self.corpora[self.target].tokens("train", run.target_size)
        repeats = max(1, round(run.source_size / run.target_size))
        sources = [
            (name, self.corpora[name].tokens("train", run.source_size), 1)
            for name in self.study.sources_of(run)
        ]
        if run.condition == "pretrain":
            return [sources, [(self.target, target, 1)]]
        return [[(self.target, target, repeats), *sources]]

    def _phase_sizes(self, run: Run) -> list[int]:
        return [
            sum(len(tokens) * repeats for _, tokens, repeats in phase) for phase in self._texts(run)
        ]

    def vocabulary(self, run: Run) -> "WordVocabulary":
        from .vocabulary import WordVocabulary

        settings, sizes = self.settings(run), {self.target: run.target_size}
        sizes |= dict.fromkeys(self.study.sources_of(run), run.source_size)
        words = {
            n: self.corpora[n].frequent_words(size, settings.vocab_size)
            for n, size in sizes.items()
        }
        named: dict[str | float, float] = {"disjoint": 0.0, "shared": 1.0}
        return WordVocabulary(words, float(named.get(settings.vocabulary, settings.vocabulary)))

    def held_out(self, split: str, language: str, vocabulary: "WordVocabulary") -> Part:
        corpus = self.corpora[language]
        return Part(language, corpus.tokens(split), vocabulary.lookup_table(language, corpus.words))

    def phases(self, run: Run, vocabulary: "WordVocabulary") -> "list[Phase]":
        from .recipes.lstm_trainer import Phase

        dev = {language: self.held_out("dev", language, vocabulary) for language in vocabulary.ids}

        def part(language: str, tokens: Tokens, repeats: int) -> Part:
            if run.condition == "shuffled" and language != self.target:
                tokens = self.corpora[language].shuffled(run.seed)[: len(tokens)]
            return Part(language, tokens, dev[language].to_ids, repeats)

        return [
            Phase([part(*text) for text in texts], dev[texts[0][0]]) for texts in self._texts(run)
        ]

    def summary(self) -> dict[str, Any]:
        corpus, baselines = self.corpora[self.target], []
        for size in self.sizes:
            counts = zip(corpus.words, corpus.counts(size).tolist(), strict=True)
            seen = {word: count for word, count in counts if count}
            results = {
                name: self._benchmark(name, unigram_outcomes(p, seen))
                for name, p in self.pairs.items()
            }
            baselines.append({"target_size": size, "benchmarks": results})
        items = {
            name: {
                field: _coded([getattr(pair, field) for pair in pairs]) for field in _ITEM_FIELDS
            }
            for name, pairs in self.pairs.items()
        }
        return {"baselines": baselines, "items": items}

    def _benchmark(self, name: str, outcomes: list[bool | None]) -> dict[str, Any]:
        return {
            **agreement_report(self.pairs[name], outcomes),
            "outcomes": outcome_string(outcomes),
        }

    def work(self, run: Run) -> int:
        from .recipes.lstm_trainer import steps_per_epoch

        settings = self.settings(run)
        steps = sum(steps_per_epoch(settings, size) for size in self._phase_sizes(run))
        return settings.epochs * steps * settings.batch_size * settings.bptt

    def stack_key(self, run: Run) -> Hashable:
        return self.settings(run), run.source, run.target_size

    def stack_capacity(self, run: Run, device: "torch.device") -> int:
        return 1

    def threads(self, runs: list[Run]) -> int:
        return max(1, self.settings(runs[0]).hidden_size // 16)

    def task(self, runs: list[Run], accelerator: "Accelerator") -> "LanguageModelTask":
        from .recipes.lstm_trainer import LanguageModelTask

        (run,) = runs
        vocabulary = self.vocabulary(run)
        phases = self.phases(run, vocabulary)
        return LanguageModelTask(
            run.id, run.seed, self.settings(run), vocabulary, phases, accelerator
        )

    def finish(self, task: Any, index: int, run: Run, folder: Path) -> dict[str, Any]:
        from .agreement import score_pairs
        from .perplexity import perplexities

        model, vocabulary = task.model.eval(), task.vocabulary
        model.save_pretrained(folder)
        vocabulary.save_tokenizers(folder)
        tokens, tokenizer = vocabulary.tokens(self.target), vocabulary.tokenizer(self.target)
        fields: dict[str, Any] = {"languages": list(vocabulary.ids), "benchmarks": {}}
        for split in ("dev", "test"):
            sentences = [
                ids.tolist() for ids in self.held_out(split, self.target, vocabulary).sentences()
            ]
            fields |= {f"{split}_{k}": v for k, v in perplexities(model, tokens, sentences).items()}
        fields["example"] = [" ".join(tokens[token] for token in sentences[0][:-1][:3])]
        lines = ["benchmark\tprefix\tgood\tbad\tgood_log_probability\tbad_log_probability"]
        for name, pairs in self.pairs.items():
            good, bad = score_pairs(model, tokenizer, pairs)
            fields["benchmarks"][name] = self._benchmark(name, judge_pairs(good, bad))
            for pair, *scores in zip(pairs, good, bad, strict=True):
                lines.append(
                    "\t".join([name, *pair[:3], *("" if s is None else f"{s:.5f}" for s in scores)])
                )
        if self.pairs:
            write_text(folder / records.PREDICTIONS, "\n".join(lines) + "\n")
        if run.source in self.treebanks:
            from .probing import Side, probe

            sides = (
                Side(vocabulary.tokenizer(n), self.treebanks[n]) for n in (run.source, self.target)
            )
            fields["probe"] = probe(model, *sides)
        return fields

    def failure(self) -> dict[str, Any]:
        return {"dev_perplexity": None, "test_perplexity": None, "benchmarks": {}}


_ITEM_FIELDS = ("kind", "construction", "attractors", "cluster")


def _coded(values: list[str]) -> dict[str, Any]:
    """Each distinct value once, and each item's place among them."""
    places = {value: place for place, value in enumerate(dict.fromkeys(values))}
    return {"names": list(places), "codes": " ".join(str(places[value]) for value in values)}
