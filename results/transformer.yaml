# The Transformer at its small size, on the data of the preset jin-kann-2017.
task: inflection
title: Catalan to Spanish with a small Transformer
target:
  name: spanish
  train: conll2017:spanish-train-medium
  dev: conll2017:spanish-dev
  test: conll2017:spanish-test
sources: {catalan: "conll2017:catalan"}
single_words: true
source_size: 2000
target_sizes: [200]
conditions: [none, original, l-ciph]
seeds: [1, 2, 3]
recipe: transformer
training: {size: small}
