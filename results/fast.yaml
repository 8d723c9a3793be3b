# The recipe `fast` with its defaults, on all the Italian text that docs/results.md describes.
# The text goes in a folder `data` beside `results`.
task: lm
title: Agreement in Italian with the recipe fast
target:
  name: it
  text:
    - ../data/corpora/it/wikineural.tok.txt.xz
    - ../data/corpora/it/kind_wikinews.tok.txt.xz
    - ../data/corpora/it/kind_politics.tok.txt.xz
    - ../data/corpora/it/squad_it_mt.txt.xz
    - ../data/corpora/it/cligs_short_stories.txt.xz
    - ../data/corpora/it/eltec_ita.txt.xz
conditions: [none]
benchmarks: {agreement: "gulordava:italian"}
held_out_size: 50_000
seeds: [1]
recipe: fast
