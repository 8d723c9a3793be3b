"""For `python -m hf_xfer` and `accelerate launch -m hf_xfer`."""

from .cli.main import main

if __name__ == "__main__":
    main()
