"""What the Hub asks of an upload, by its documentation and the messages of its refusals."""

import re

import yaml

FILES_IN_A_COMMIT = 99  # it advises fewer than 100, because larger commits can time out
_HUB_ID = re.compile(r"(?:[\w-]+/)?[\w.-]+", re.ASCII)
_LICENCES = {"apache-2.0", "cc-by-4.0", "cc-by-nc-4.0", "cc-by-sa-3.0", "cc-by-sa-4.0", "gfdl"}
_LICENCES |= {"mit", "other", "unknown"}


def is_large_or_binary(path, sample, size):
    return path.endswith((".safetensors", ".parquet")) or b"\0" in sample or size > 10**7


def _listed(value):
    return value if isinstance(value, list) else [] if value is None else [value]


def card_errors(card):
    front = re.match(r"\s*---\r?\n(.*?)\r?\n---", card, re.DOTALL)
    try:
        data = (yaml.safe_load(front[1]) if front else None) or {}
    except yaml.YAMLError as error:
        return [f"Invalid YAML: {error}"]
    checks = [(each in _LICENCES, f'"license" {each}') for each in _listed(data.get("license"))]
    for key in ("base_model", "datasets"):
        checks += [(_HUB_ID.fullmatch(each), f'"{key}" {each}') for each in _listed(data.get(key))]
    for language in _listed(data.get("language")):
        checks.append((re.fullmatch("[a-z]{2,3}", str(language)), f'"language" {language}'))
    for model in data.get("model-index", []):
        checks.append((model.get("name"), '"model-index.name"'))
        for result in model["results"]:
            dataset, metrics = result["dataset"], result["metrics"]
            checks += [
                (result["task"].get("type") and dataset.get("name"), '"task" or "dataset.name"'),
                (_HUB_ID.fullmatch(dataset.get("type", "")), f'"dataset.type" {dataset}'),
                (all(m.get("type") and m.get("value") is not None for m in metrics), '"metrics"'),
            ]
    for config in data.get("configs", []):
        name = config["config_name"]
        checks.append((not set(name) & set("<>:/\\|?*"), f'"config_name" {name}'))
        for files in config["data_files"]:
            checks.append((re.fullmatch(r"\w+(\.\w+)*", files["split"]), f'"split" {files}'))
    return [f"{what} is not valid" for is_valid, what in checks if not is_valid]
