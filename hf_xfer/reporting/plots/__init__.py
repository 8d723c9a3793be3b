"""The report's figures. They take plain values, and know nothing of studies."""
