"""Studies: their files, runs, records and folders. No task, recipe or torch is known here."""
