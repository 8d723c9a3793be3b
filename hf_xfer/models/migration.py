"""Opening older inflectors. In format 1 the weights were one dictionary of joined matrices."""

from typing import Any

import torch

from .stacked_ops import Weights

_ENCODER = {
    "encoder_input": "encoder.gru.input.weight",
    "encoder_bias": "encoder.gru.input.bias",
}
_GRU_NAMES = _ENCODER | {
    "initial_state": "decoder.first_state.weight",
    "attention_key": "decoder.attention.key.weight",
    "attention_vector": "decoder.attention.energy.weight",
    "decoder_context": "decoder.from_context.weight",
    "output": "decoder.readout.output.weight",
    "output_bias": "decoder.readout.output.bias",
}
_EDIT_NAMES = _ENCODER | {
    "from_features": "decoder.from_features.weight",
    "hidden_bias": "decoder.from_features.bias",
    "decoder_input": "decoder.from_letter.weight",
    "decoder_recurrent": "decoder.recurrence.weight",
    "from_encoder": "decoder.from_lemma.weight",
    "from_decoder": "decoder.from_state.weight",
    "output": "decoder.output.weight",
    "output_bias": "decoder.output.bias",
}
# In these the axis of networks merges with the next one.
_MERGED_NAMES = {
    "encoder_recurrent": "encoder.gru.recurrence.weight",
    "input_embedding": "encoder.embedding.weight",
    "output_embedding": "decoder.embedding.weight",
    "letter_embedding": "encoder.embedding.weight",
    "feature_embedding": "decoder.features.weight",
    "from_position": "decoder.from_position.weight",
}
# These held the three gates' columns, and then those of another layer.
_JOINED_NAMES = {
    "decoder_input": ("decoder.from_letter.weight", "decoder.readout.from_letter.weight"),
    "decoder_bias": ("decoder.from_letter.bias", "decoder.readout.from_letter.bias"),
    "decoder_recurrent": ("decoder.recurrence.weight", "decoder.attention.query.weight"),
}


def upgrade_config(saved: dict[str, Any]) -> dict[str, Any]:
    """A saved configuration of any format, as the current one says the same."""
    if "joint_size" in saved:
        saved = {"attends_to_tags": False} | saved
    if saved.get("format_version") != 1:
        return saved
    gru_only = {"attention_lags": True, "deep_output": False, "dropout": 0.0}
    return saved | {"format_version": 2} | (gru_only if "readout" in saved else {})


def upgrade_weights(saved: Weights) -> Weights:
    """Weights of format 1 by their current names. What is missing there is missing here."""
    old = {name.removeprefix("weights."): weight for name, weight in saved.items()}
    is_gru = not old.keys().isdisjoint({"input_embedding", "readout"})
    names = _GRU_NAMES if is_gru else _EDIT_NAMES
    new = {names[name]: old[name] for name in names.keys() & old}
    new |= {_MERGED_NAMES[name]: old[name].flatten(0, 1) for name in _MERGED_NAMES.keys() & old}
    for name in _JOINED_NAMES.keys() & old if is_gru else ():
        gates = 3 * old[name].shape[-1] // 4
        new.update(zip(_JOINED_NAMES[name], old[name].split(gates, -1), strict=True))
    if "readout" in old:
        from_state, from_context = old["readout"].tensor_split([old["readout"].shape[-1]], 1)
        new["decoder.readout.from_state.weight"] = from_state
        new["decoder.readout.from_context.weight"] = from_context
        for layer in ("first_state", "attention.key"):  # these had no bias
            new[f"decoder.{layer}.bias"] = torch.zeros_like(from_state[:, :1])
    return {name: weight.contiguous() for name, weight in new.items()}
