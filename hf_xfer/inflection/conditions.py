"""The names of experimental conditions, and what each one switches on."""

from ..errors import UserError, suggest

# What a name switches on. Names combine with "+", except those in ALONE.
INFLECTION = {
    "none": ("none",),
    "original": (),
    "t-emb-sep": ("t-emb", "sep"),
    "t-emb": ("t-emb",),
    "t-ciph": ("t-ciph",),
    "l-emb-sep": ("l-emb", "sep"),
    "l-emb": ("l-emb",),
    "l-ciph": ("l-ciph",),
    "sep": ("sep",),
    "copy": ("copy",),
    "matched": ("matched",),
}
ALONE = {"none", "matched"}
LANGUAGE_MODEL = ("none", "joint", "pretrain", "matched", "shuffled")
# The source's rows are never read under these; the controls use only their number.
WITHOUT_SOURCE = {"none", "matched", "copy"}


def switches(condition: str) -> frozenset[str]:
    """The parts of an inflection condition such as `l-emb+t-emb-sep`."""
    names = condition.split("+")
    for name in names:
        if name not in INFLECTION:
            raise UserError(f"'{name}' is not a condition. {suggest(name, INFLECTION)}")
        if name in ALONE and len(names) > 1:
            raise UserError(f"'{name}' has no source to perturb, so it cannot be combined.")
    return frozenset(switch for name in names for switch in INFLECTION[name])


def reads_source(condition: str) -> bool:
    return not WITHOUT_SOURCE.intersection(condition.split("+"))
