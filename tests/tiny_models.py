"""Small untrained models of transformers, saved as a pretrained one would be."""

import torch
from tokenizers import pre_tokenizers
from transformers import (
    ByT5Tokenizer,
    GPT2Config,
    GPT2LMHeadModel,
    GPT2Tokenizer,
    T5Config,
    T5ForConditionalGeneration,
)

SMALL_TRANSFORMER = {"hidden_size": 16, "feed_forward_size": 32, "layers": 1, "heads": 2}


def tiny_t5(folder):
    """It reads bytes, as ByT5 does."""
    torch.manual_seed(0)
    tokenizer = ByT5Tokenizer(extra_ids=2)
    sizes = {"d_model": 16, "d_kv": 8, "d_ff": 32, "num_layers": 1, "num_heads": 2}
    config = T5Config(vocab_size=len(tokenizer) + 3, decoder_start_token_id=0, **sizes)
    return _saved(folder, T5ForConditionalGeneration(config), tokenizer)


def tiny_gpt2(folder, positions=96, alphabet=None):
    """It has bytes and two sub-words. It samples with a penalty, as published models often do."""
    torch.manual_seed(0)
    letters = sorted(alphabet or pre_tokenizers.ByteLevel.alphabet())
    vocabulary = {token: i for i, token in enumerate([*letters, "ar", "os", "<|endoftext|>"])}
    tokenizer = GPT2Tokenizer(vocab=vocabulary, merges=[("a", "r"), ("o", "s")])
    ends = dict.fromkeys(("bos_token_id", "eos_token_id"), tokenizer.eos_token_id)
    sizes = {"n_embd": 16, "n_layer": 1, "n_head": 2, "n_positions": positions}
    model = GPT2LMHeadModel(GPT2Config(vocab_size=len(tokenizer), **sizes, **ends))
    model.generation_config.update(do_sample=True, repetition_penalty=1.5)
    return _saved(folder, model, tokenizer)


def _saved(folder, model, tokenizer):
    model.save_pretrained(folder)
    tokenizer.save_pretrained(folder)
    return folder
