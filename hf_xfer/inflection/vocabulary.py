"""Building an inflection tokenizer from training rows, and from nothing else."""

from itertools import groupby

from tokenizers import Regex, Tokenizer, decoders, models, normalizers, processors

from ..models.tokenization_inflection import SEP, InflectionTokenizer
from .tags import TAG_PATTERN, tag_order
from .training_rows import TrainingRows, letters_of, tags_of

SPECIALS = {"pad_token": "<pad>", "bos_token": "<s>", "eos_token": "</s>", "unk_token": "<unk>"}


def build_tokenizer(training: TrainingRows, *, byte_fallback: bool) -> InflectionTokenizer:
    """Ids run: specials, bytes (so that unseen letters can be copied), letters, then the rest."""
    languages = list(dict.fromkeys(row.language for row in training.rows))

    def own(suffix: str, symbol: str, shared: frozenset[str] | None) -> str:
        return "" if shared is None or symbol in shared else suffix

    letters, tags = set(), set()
    for language, group in groupby(training.rows, lambda row: row.language):
        rows = list(group)
        suffix = "" if language == languages[0] else f"@{language}"
        letters |= {(own(suffix, each, training.shared_letters), each) for each in letters_of(rows)}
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
    # Without merges, BPE reads one letter at a time and can reach no longer token.
    backend = Tokenizer(models.BPE(vocabulary, [], unk_token="<unk>", byte_fallback=byte_fallback))
    backend.normalizer = normalizers.NFC()
    backend.post_processor = processors.TemplateProcessing(
        "$A </s>", special_tokens=[("</s>", vocabulary["</s>"])]
    )
    backend.decoder = decoders.Sequence(
        [decoders.Replace(Regex("(?<=.)@.+"), ""), decoders.ByteFallback(), decoders.Fuse()]
    )
    return InflectionTokenizer(
        tokenizer_object=backend,
        language_names=languages,
        tagged_letters=training.shared_letters is not None,
        untagged_letters=sorted(training.shared_letters or ()),
        tagged_tags=training.shared_tags is not None,
        untagged_tags=sorted(training.shared_tags or ()),
        tag_pattern=TAG_PATTERN,
        split_special_tokens=True,
        **SPECIALS,
    )


def vocabulary_sizes(tokenizer: InflectionTokenizer) -> dict[str, int]:
    """The model can write every token before the first language, and read all of them."""
    return {
        "vocab_size": tokenizer.ids[f"<lang:{tokenizer.languages[0]}>"],
        "input_vocab_size": len(tokenizer.ids),
    }
