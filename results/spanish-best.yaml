# The `best` recipe for Spanish, with the four Romance sources together.
task: inflection
title: Spanish from four Romance languages, recipe best
target:
  name: spanish
  train: conll2017:spanish-train-medium
  dev: conll2017:spanish-dev
  test: conll2017:spanish-test
sources:
  romance: [conll2017:catalan, conll2017:portuguese, conll2017:italian, conll2017:french]
target_sizes: [50, 200]
conditions: [original]
recipe: best
