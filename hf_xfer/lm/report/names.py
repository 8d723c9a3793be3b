"""What the tables of a language-model report call a model."""

from ...reporting.cells import Cell, Grid
from ..records import LanguageModelRecord


def model_name(grid: Grid[LanguageModelRecord], cell: Cell) -> str:
    return ", ".join(filter(None, (grid.name(cell), cell.variant)))


def row_start(grid: Grid[LanguageModelRecord], cell: Cell) -> tuple[dict[str, str], dict[str, str]]:
    """The columns of words, and the first column of numbers."""
    labels = {k: v for k, v in grid.setting_labels(cell).items() if k in {"Target", "Recipe"}}
    return labels | {"Model": model_name(grid, cell)}, {"Target tokens": f"{cell.target_size:,}"}
