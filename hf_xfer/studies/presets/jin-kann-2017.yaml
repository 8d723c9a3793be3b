# All of Table 4 in Jin & Kann (2017): 360 runs. The paper's samples are not public, so these are
# the nearest public data.
task: inflection
title: Jin & Kann (2017), Table 4
target:
  name: spanish
  train: conll2017:spanish-train-medium
  dev: conll2017:spanish-dev
  test: conll2017:spanish-test
sources:
  arabic: sigmorphon2016:arabic
  french: conll2017:french
  italian: conll2017:italian
  catalan: conll2017:catalan
  portuguese: conll2017:portuguese
# Their data predates CoNLL 2017. The same group's Spanish of 2016 shows no negative imperatives
# (no cantes) and no reflexives (me lavo). Here those are the forms of several words.
single_words: true
source_size: 12000
target_sizes: [50, 200]
conditions: [none, original, l-ciph, t-ciph, l-emb, t-emb, l-emb-sep, t-emb-sep]
seeds: [1, 2, 3, 4, 5]
recipe: paper
training: {epochs: 150}
published: jin-kann-2017
