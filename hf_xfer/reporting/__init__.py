"""Statistics, tables and figures. Reads records only, and needs no torch."""
