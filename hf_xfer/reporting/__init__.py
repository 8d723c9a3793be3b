"""Statistics, tables, figures and the page. Knows no task, reads records only, needs no torch."""
