# Every cell of Table 4 in Jin & Kann (2017) and both controls, at a size for two CPU cores: fewer
# source rows, epochs and seeds than `jin-kann-2017`.
task: inflection
title: Jin & Kann (2017), Table 4, with a sixth of each source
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
source_size: 2000
dev_size: 300 # for choosing the epoch; accuracies are those of the test set
target_sizes: [50, 200]
conditions: [none, matched, copy, original, l-ciph, t-ciph, l-emb, t-emb, l-emb-sep, t-emb-sep]
seeds: [1, 2, 3]
recipe: paper
training: {epochs: 100}
published: jin-kann-2017
