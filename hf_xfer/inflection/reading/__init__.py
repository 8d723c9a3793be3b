"""The steps of reading a word list. `word_lists` is the way in."""
