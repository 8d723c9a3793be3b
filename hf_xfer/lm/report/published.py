"""Our agreement scores beside those of Dhar & Bisazza (2018)."""

import math

from ...reporting.content import RESULTS, Content, Table
from ...reporting.transfer import Transfer
from ...reporting.wording import MISSING, listed, number, signed
from ...studies.condition import TARGET_ALONE
from ..conditions import JOINT

_COLUMNS = ("original", "nonce", "perplexity")
_ALONE, _WITH_FRENCH = (80.7, 79.9, 55.6), (82.4, 77.5, 69.9)
# Table 1 and section 4, by model and millions of Italian and of French tokens.
_FIGURES = {
    ("unigram", None, None): (54.9, 54.5, None),
    ("Italian", 10, None): _ALONE,
    ("French + Italian", 10, 80): _WITH_FRENCH,
    ("Italian, large", 80, None): (88.2, 82.6, None),
}


def add_comparison(content: Content, transfer: Transfer) -> None:
    """Their figures, and whether this study could have seen differences of their size."""
    content.add(RESULTS, _table())
    joint = [each for each in transfer.gains if each.cell.condition == JOINT]
    # Their target is an eighth of their source, so our smallest is the nearest to it.
    smallest = min((each.cell.target_size for each in joint), default=0)
    cases = []
    for place, kind in enumerate(_COLUMNS[:2]):
        own = [c for c in joint if c.cell.target_size == smallest and kind in c.measure.phrase]
        if len(own) == 1 and not math.isnan(own[0].detectable):
            cases.append((kind, _WITH_FRENCH[place] - _ALONE[place], own[0]))
    if not cases or transfer.base != TARGET_ALONE:
        return
    theirs = listed([f"{signed(value)} points on {kind} items" for kind, value, _ in cases])
    ours = listed([signed(each.point.value) for *_, each in cases])
    where = transfer.grid.where(cases[0][2].cell)
    finding = f"For Dhar & Bisazza, French gave {theirs}; here{where} the source gives {ours}."
    if all(abs(value) < each.detectable for _, value, each in cases):
        finding += " Differences as small as theirs are below what this study can detect."
    content.find(RESULTS, finding)


def _table() -> Table:
    note = (
        "On Wikipedia, with 650 hidden units, 50,000 words a language and all 1,190 items. Beside "
        "French, the Italian text is repeated eight times."
    )
    table = Table("published", "Dhar & Bisazza's figures", note)
    for (model, *millions), values in _FIGURES.items():
        sizes = {
            f"{side}_size": size and size * 1_000_000
            for side, size in zip(("target", "source"), millions, strict=True)
        }
        numbers = {
            f"{language} tokens": f"{size}M" if size else MISSING
            for language, size in zip(("Italian", "French"), millions, strict=True)
        }
        scores = dict(zip(_COLUMNS, values, strict=True))
        numbers |= {name.title(): number(value) for name, value in scores.items()}
        table.add({"Model": model}, numbers, {"model": model, **sizes, **scores})
    return table
