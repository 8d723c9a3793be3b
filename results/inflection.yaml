# The part of `jin-kann-2017` that docs/results.md reports.
task: inflection
title: Part of Jin & Kann (2017), Table 4
target:
  name: spanish
  train: conll2017:spanish-train-medium
  dev: conll2017:spanish-dev
  test: conll2017:spanish-test
sources: {catalan: "conll2017:catalan", arabic: "sigmorphon2016:arabic"}
source_size: 12000
target_sizes: [50]
conditions: [none, original, l-ciph, t-ciph, l-emb, t-emb, l-emb-sep, t-emb-sep, copy, matched]
seeds: [1, 2, 3]
training: {epochs: 40}
published: jin-kann-2017
