"""Scoring a finished language-model run, and saving its scores for each item."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from ..io.files import write_text
from ..io.tsv import tsv_text
from ..studies import records
from ..training.callers_process import left_as_found
from .agreement import score_pairs
from .job import LanguageModelJob, TrainedLanguageModel
from .minimal_pairs import Pair
from .perplexity import sentence_losses
from .probing import Side, probe
from .records import LanguageModelResults
from .scores import judge_pairs
from .summary import benchmark_scores
from .tokenizing import has_whole_words
from .treebanks import Sentence, not_in

_COLUMNS = ["benchmark", "prefix", "good", "bad", "good_log_probability", "bad_log_probability"]


@left_as_found()
def score_run(
    job: LanguageModelJob[Any],
    trained: TrainedLanguageModel,
    benchmarks: Mapping[str, list[Pair]],
    treebanks: Mapping[str, list[Sentence]],
    folder: Path,
) -> LanguageModelResults:
    model, tokenizers, facts = trained
    target, *sources = job.corpora
    corpus, tokenizer = job.corpora[target], tokenizers[target]
    model.eval()
    fields: dict[str, Any] = {
        **facts,
        "languages": list(job.corpora),
        "has_subwords": not has_whole_words(tokenizer),
        "example": [""],
        "benchmarks": {},
    }
    for split in ("dev", "test"):
        losses = sentence_losses(model, tokenizer, list(corpus.sentences(corpus.tokens(split))))
        fields |= {f"{split}_{name}": value for name, value in losses.scores().items()}
    fields["test_blocks"] = losses.blocks()
    lines = []
    for name, pairs in benchmarks.items():
        good, bad = score_pairs(model, tokenizer, pairs)
        fields["benchmarks"][name] = benchmark_scores(pairs, judge_pairs(good, bad))
        lines += [(name, *pair[:3], g, b) for pair, g, b in zip(pairs, good, bad, strict=True)]
    if benchmarks:
        write_text(folder / records.PREDICTIONS, tsv_text(_COLUMNS, lines))
    if tagged := [source for source in sources if source in treebanks]:
        train = [Side(tokenizers[n], not_in(treebanks[n], treebanks[target])) for n in tagged]
        fields["probe"] = probe(model, train, Side(tokenizer, treebanks[target]))
    return LanguageModelResults(**fields)
