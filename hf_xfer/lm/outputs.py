"""Scoring a finished language-model run, and saving its scores for each item."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from ..io.files import write_text
from ..studies import records
from .agreement import score_pairs
from .job import LanguageModelJob, TrainedLanguageModel
from .minimal_pairs import Pair
from .perplexity import perplexities
from .phases import held_out, word_vocabulary
from .probing import Side, probe
from .records import LanguageModelResults
from .scores import judge_pairs
from .summary import benchmark_scores


def score_run(
    job: LanguageModelJob[Any],
    trained: TrainedLanguageModel,
    benchmarks: Mapping[str, list[Pair]],
    treebanks: Mapping[str, Any],
    folder: Path,
) -> LanguageModelResults:
    model, tokenizers, facts = trained
    target, source, vocabulary = job.run.target, job.run.source, word_vocabulary(job)
    tokens = vocabulary.tokens(target)
    fields: dict[str, Any] = {**facts, "languages": list(job.corpora), "benchmarks": {}}
    for split in ("dev", "test"):
        sentences = [ids.tolist() for ids in held_out(job, split, target, vocabulary).sentences()]
        fields |= {f"{split}_{k}": v for k, v in perplexities(model, tokens, sentences).items()}
    fields["example"] = [" ".join(tokens[token] for token in sentences[0][:-1][:3])]
    lines = ["benchmark\tprefix\tgood\tbad\tgood_log_probability\tbad_log_probability"]
    for name, pairs in benchmarks.items():
        good, bad = score_pairs(model, tokenizers[target], pairs)
        fields["benchmarks"][name] = benchmark_scores(pairs, judge_pairs(good, bad))
        for pair, *scores in zip(pairs, good, bad, strict=True):
            shown = ("" if score is None else f"{score:.5f}" for score in scores)
            lines.append("\t".join([name, *pair[:3], *shown]))
    if benchmarks:
        write_text(folder / records.PREDICTIONS, "\n".join(lines) + "\n")
    if source in treebanks:
        fields["probe"] = probe(
            model, *(Side(tokenizers[n], treebanks[n]) for n in (source, target))
        )
    return LanguageModelResults(**fields)
