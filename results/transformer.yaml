# The Transformer at its small size beside the GRU, on the data of the preset jin-kann-2017-small.
task: inflection
title: Catalan to Spanish with a small Transformer and with the GRU
target:
  name: spanish
  train: conll2017:spanish-train-medium
  dev: conll2017:spanish-dev
  test: conll2017:spanish-test
sources: {catalan: "conll2017:catalan"}
single_words: true
source_size: 2000
dev_size: 300
target_sizes: [200]
conditions: [none, original, l-ciph]
seeds: [1, 2, 3]
recipe: [transformer, paper]
training:
  transformer: {size: small}
  paper: {epochs: 100}
