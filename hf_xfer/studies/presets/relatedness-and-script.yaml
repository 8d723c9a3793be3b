# Does transfer follow relatedness, or script? Each target has a relative among the sources. That of
# Spanish and of Ukrainian shares its script; Slovak has one of each kind; Urdu's does not, and the
# source in Urdu's script is unrelated.
task: inflection
title: Relatedness and script
targets:
  spanish: conll2017:spanish
  slovak: conll2017:slovak
  ukrainian: conll2017:ukrainian
  urdu: conll2017:urdu
sources:
  italian: conll2017:italian
  czech: conll2017:czech
  russian: conll2017:russian
  hindi: conll2017:hindi
  arabic: conll2017:arabic
  turkish: conll2017:turkish
source_size: 1000
target_sizes: [100]
dev_size: 200
conditions: [none, copy, original, romanize]
# Romanising is for the pairs that differ in script.
exclude:
  - {condition: romanize, target: spanish, source: italian}
  - {condition: romanize, target: spanish, source: czech}
  - {condition: romanize, target: spanish, source: turkish}
  - {condition: romanize, target: slovak, source: italian}
  - {condition: romanize, target: slovak, source: czech}
  - {condition: romanize, target: slovak, source: turkish}
  - {condition: romanize, target: ukrainian, source: russian}
  - {condition: romanize, target: urdu, source: arabic}
seeds: [1, 2, 3]
recipe: paper
# The paper's model made narrower, so that the study suits two cores.
training: {epochs: 50, hidden_size: 64, embedding_size: 64, dropout: 0.2, learning_rate: 2}
