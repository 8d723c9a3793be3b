"""The public functions, one for each command. Heavy imports wait until input is checked."""
