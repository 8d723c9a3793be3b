"""Training any model of transformers in the ordinary way, with Accelerate and `torch.optim`."""
