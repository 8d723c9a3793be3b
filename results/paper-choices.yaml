# Two of the authors' choices for the recipe `paper`, each against its alternative. There is no test
# set here: the choices are judged on dev data alone.
task: inflection
title: Dropout and start values of the recipe paper
target:
  name: spanish
  train: conll2017:spanish-train-medium
  dev: conll2017:spanish-dev
sources: {catalan: "conll2017:catalan"}
single_words: true
source_size: 1000
dev_size: 300
target_sizes: [50]
conditions: [original, l-emb]
seeds: [1, 2, 3]
recipe: paper
training: {epochs: 60, dropout: [0.5, 0], initialization: [identity, random]}
