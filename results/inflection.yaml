# The part of `jin-kann-2017` that docs/results.md reports.
task: inflection
title: Part of Jin & Kann (2017), Table 4
target:
  name: spanish
  train: conll2017:spanish-train-medium
  dev: conll2017:spanish-dev
  test: conll2017:spanish-test
sources: {arabic: "sigmorphon2016:arabic", catalan: "conll2017:catalan"}
source_size: 12000
target_sizes: [50, 200]
conditions: [none, original, l-ciph, t-ciph, l-emb, t-emb, l-emb-sep, t-emb-sep]
exclude:
  - {source: arabic, target_size: 200}
  - {source: catalan, condition: t-ciph}
  - {source: catalan, condition: l-emb}
  - {source: catalan, condition: t-emb}
  - {source: catalan, condition: l-emb-sep}
  - {source: catalan, condition: t-emb-sep}
seeds: [1, 2]
training: {epochs: 40, sort_batches: true}
published: jin-kann-2017
