"""Makes the `Auto*` classes and `pipeline` know our models, with no trust flag."""

from typing import Any

PIPELINE_TASK = "inflection"


def register(_: Any) -> None:
    from transformers import AutoConfig, AutoModelForCausalLM, AutoModelForSeq2SeqLM, AutoTokenizer

    from .models.modeling_inflector import EditInflector, GruInflector
    from .models.modeling_lstm import LstmLanguageModel
    from .models.modeling_transformer import TransformerInflector
    from .models.tokenization_inflection import InflectionTokenizer

    classes: list[tuple[Any, Any]] = [
        (GruInflector, AutoModelForSeq2SeqLM),
        (EditInflector, AutoModelForSeq2SeqLM),
        (TransformerInflector, AutoModelForSeq2SeqLM),
        (LstmLanguageModel, AutoModelForCausalLM),
    ]
    for model, auto_model in classes:
        config = model.config_class
        AutoConfig.register(config.model_type, config, exist_ok=True)
        auto_model.register(config, model, exist_ok=True)
        if auto_model is AutoModelForSeq2SeqLM:
            AutoTokenizer.register(config, tokenizer_class=InflectionTokenizer, exist_ok=True)
        # These make `save_pretrained` write the code beside the weights.
        config.register_for_auto_class()
        model.register_for_auto_class(auto_model)
    InflectionTokenizer.register_for_auto_class()


def register_pipeline(pipelines: Any) -> None:
    from transformers import AutoModelForSeq2SeqLM

    from .models.pipeline_inflection import InflectionPipeline

    pipelines.PIPELINE_REGISTRY.register_pipeline(
        PIPELINE_TASK, pipeline_class=InflectionPipeline, pt_model=AutoModelForSeq2SeqLM
    )
