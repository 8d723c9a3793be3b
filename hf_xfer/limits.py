"""Sizes beyond which input is refused. `docs/files.md` lists them for users."""

WORD_LETTERS = 200
BUNDLE_TAGS = 50
WORD_LIST_ROWS = 2_000_000
TABLE_BYTES = 200_000_000
SENTENCE_TOKENS = 1_000
LINE_CHARACTERS = 10_000_000
STUDY_FILE_BYTES = 1_000_000
STUDY_RUNS = 10_000
BEAMS = 200
QUESTIONS = 10_000  # of --ask
PLAIN_WORDS = 200_000  # of --words; further ones are left out, the rarest first
