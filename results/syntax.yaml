# `dhar-bisazza-small` on the text that docs/results.md describes, with the probe and `pretrain`.
# The text and the treebanks go in a folder `data` beside `results`.
task: lm
title: Does French syntax help Italian?
target:
  name: it
  text:
    - ../data/corpora/it/wikineural.tok.txt.xz
    - ../data/corpora/it/kind_wikinews.tok.txt.xz
    - ../data/corpora/it/kind_politics.tok.txt.xz
    - ../data/corpora/it/squad_it_mt.txt.xz
    - ../data/corpora/it/cligs_short_stories.txt.xz
    - ../data/corpora/it/eltec_ita.txt.xz
sources:
  fr:
    - ../data/corpora/fr/wikineural.tok.txt.xz
    - ../data/corpora/fr/eltec_fra.txt.xz
source_size: 9_000_000
target_sizes: [3_000_000, 9_000_000]
conditions: [none, joint, matched, shuffled, pretrain]
# A target as large as its source is not repeated, so `matched` would be `none` again.
exclude: [{target_size: 9_000_000, condition: matched}]
benchmarks: {agreement: "gulordava:italian"}
treebanks:
  fr: ../data/ud/fr_pud/fr_pud-ud-test.conllu
  it: ../data/ud/it_pud/it_pud-ud-test.conllu
held_out_size: 50_000
seeds: [1, 2, 3]
recipe: fast
# Beside its source the smaller target is read six times, which needs more dropout.
training: {epochs: 2, dropout: 0.15}
published: dhar-bisazza-2018
