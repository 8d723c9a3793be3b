"""Building an inflection tokenizer from training rows, and from nothing else."""

import functools
from collections.abc import Callable
from itertools import chain, groupby

from tokenizers import Regex, Tokenizer, decoders, models, normalizers, pre_tokenizers, processors

from ..models.tokenization_inflection import SEP, InflectionTokenizer
from .segments import Segments
from .tags import tag_order
from .training_rows import TrainingRows, letters_of, tags_of

SPECIALS = {"pad_token": "<pad>", "bos_token": "<s>", "eos_token": "</s>", "unk_token": "<unk>"}


def build_tokenizer(training: TrainingRows, *, byte_fallback: bool) -> InflectionTokenizer:
    """Ids run: specials, bytes (so that unseen letters can be copied), letters, then the rest."""
    languages = list(dict.fromkeys(row.language for row in training.rows))

    def own(suffix: str, symbol: str, shared: frozenset[str] | None) -> str:
        return "" if shared is None or symbol in shared else suffix

    segments, letters, tags = Segments(training.target), set(), set()
    for language, group in groupby(training.rows, lambda row: row.language):
        rows = list(group)
        suffix = "" if language == languages[0] else f"@{language}"
        words = " ".join(word for row in rows for word in (row.lemma, row.form))
        symbols = set(segments.split(words)) if segments.pattern else letters_of(rows)
        letters |= {(own(suffix, each, training.shared_letters), each) for each in symbols}
        tags |= {
            (own(suffix, each, training.shared_tags), tag_order(each)) for each in tags_of(rows)
        }
    tokens = [
        *SPECIALS.values(),
        *(f"<0x{byte:02X}>" for byte in range(256) if byte_fallback),
        *(letter + suffix for suffix, letter in sorted(letters)),
        *(f"<lang:{language}>" for language in languages),
        *([SEP] if training.has_separator else []),
        *(f"[{tag}]{suffix}" for suffix, (_, tag) in sorted(tags)),
    ]
    vocabulary = {token: index for index, token in enumerate(tokens)}
    return InflectionTokenizer(
        tokenizer_object=_backend(vocabulary, byte_fallback, segments.pattern),
        language_names=languages,
        tagged_letters=training.shared_letters is not None,
        untagged_letters=sorted(training.shared_letters or ()),
        tagged_tags=training.shared_tags is not None,
        untagged_tags=sorted(training.shared_tags or ()),
        segment_pattern=segments.pattern,
        split_special_tokens=True,
        **SPECIALS,
    )


def _backend(vocabulary: dict[str, int], byte_fallback: bool, phoneme: str | None) -> Tokenizer:
    """`phoneme` is the pattern of one symbol, for forms that are written as spaced phonemes."""
    # Without merges, BPE reads one letter at a time. `ignore_merges` first tries a phoneme whole.
    model = models.BPE(
        vocabulary, [], unk_token="<unk>", byte_fallback=byte_fallback, ignore_merges=bool(phoneme)
    )
    backend = Tokenizer(model)
    backend.normalizer = normalizers.NFC()
    if phoneme:
        backend.pre_tokenizer = pre_tokenizers.Split(Regex(phoneme), "removed", invert=True)
    backend.post_processor = processors.TemplateProcessing(
        "$A </s>", special_tokens=[("</s>", vocabulary["</s>"])]
    )
    # No token begins with that prefix, so WordPiece puts a space between all of them.
    join = decoders.WordPiece(prefix="\0", cleanup=False) if phoneme else decoders.Fuse()
    without_language = decoders.Replace(Regex("(?<=.)@.+"), "")
    backend.decoder = decoders.Sequence([without_language, decoders.ByteFallback(), join])
    return backend


def speller(tokenizer: InflectionTokenizer, language: str) -> Callable[[str], tuple[int, ...]]:
    """`tokenizer.letter_ids` for many words of one language."""
    ids_of = functools.cache(lambda letter: tokenizer.letter_ids(letter, language)[:-1])
    letters, end = tokenizer.letters, tokenizer.eos_token_id
    return lambda word: (*chain.from_iterable(map(ids_of, letters(word))), end)


def vocabulary_sizes(tokenizer: InflectionTokenizer) -> dict[str, int]:
    """The model can write every token before the first language, and read all of them."""
    return {
        "vocab_size": tokenizer.ids[f"<lang:{tokenizer.languages[0]}>"],
        "input_vocab_size": len(tokenizer.ids),
    }
