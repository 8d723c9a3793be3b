"""Cards, data set repositories and uploads."""
