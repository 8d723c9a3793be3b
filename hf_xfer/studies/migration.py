"""Older saved formats as the current one. This happens in memory: the files stay as they are."""

from typing import Any

Json = dict[str, Any]
_RENAMED_RECIPES = {"lm": "lstm"}
_SUMMARY_KEYS = ("shared", "baselines", "items")


def current_record(record: Json) -> Json:
    if record["format_version"] > 1:
        return record
    recipe = _RENAMED_RECIPES.get(record["recipe"], record["recipe"])
    return record | {"recipe": recipe, "revision": 1}


def current_manifest(manifest: Json) -> Json:
    """Format 1 has one target and one recipe. The manifest of `train` lists no runs there."""
    if manifest["format_version"] > 1:
        return manifest
    identity = _current_identity(manifest["identity"])
    (target,), (recipe,) = identity["targets"], identity["recipes"]
    return {
        "format_version": 1,
        "identity": identity,
        "title": manifest.get("title"),
        "published": manifest.get("published"),
        "origins": manifest.get("origins", []),
        "runs": [run | {"target": target, "recipe": recipe} for run in manifest.get("runs", [])],
        "summaries": {target: {key: manifest[key] for key in _SUMMARY_KEYS if key in manifest}},
    }


def _current_identity(flat: Json) -> Json:
    def section(name: str) -> Json:
        return {k.partition(".")[2]: value for k, value in flat.items() if k.startswith(f"{name}.")}

    digests, recipe = section("target"), _RENAMED_RECIPES.get(flat["recipe"], flat["recipe"])
    return {
        "task": flat["task"],
        "revision": 1,
        "options": {key: flat[key] for key in ("lemma_disjoint", "resample_target")},
        "targets": {digests.pop("name"): digests},
        # Their digests covered only the part that was used, so they cannot be compared.
        "sources": {},
        "recipes": {recipe: {"revision": 1, "settings": section("training")}},
    }
