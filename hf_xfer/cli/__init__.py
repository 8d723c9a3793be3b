"""Arguments, output and exit codes. The work is done by `hf_xfer.api`."""
