# The runs with 200 examples that docs/results.md reports.
task: inflection
title: Part of Jin & Kann (2017), Table 4, with sorted batches
target:
  name: spanish
  train: conll2017:spanish-train-medium
  dev: conll2017:spanish-dev
  test: conll2017:spanish-test
sources: {catalan: "conll2017:catalan"}
source_size: 12000
target_sizes: [200]
conditions: [none, original, l-ciph]
seeds: [1, 2]
training: {epochs: 40, sort_batches: true}
published: jin-kann-2017
