"""Reading and writing files, and finding data by name."""
