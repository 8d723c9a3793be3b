"""The page of `hf-xfer app`, and of a Space. It only calls the public functions."""
