"""Write the commonest words of ten languages into FOLDER/words, for results/conll2017-words.yaml.

They come from the package wordfreq (Speer 2022), which owes nothing to the shared task's data.
"""

import sys
from pathlib import Path

import wordfreq

from hf_xfer.io.files import write_text

_WORDS = 100_000

if __name__ == "__main__":
    for code in "cs nl fr de hi hu it ru es tr".split():
        words = wordfreq.top_n_list(code, _WORDS)
        write_text(Path(sys.argv[1], "words", f"{code}.txt"), "\n".join(words) + "\n")
