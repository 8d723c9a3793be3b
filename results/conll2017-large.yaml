# The recipe `best` on the largest lists of CoNLL 2017, task 1.
task: inflection
title: CoNLL 2017 with 10,000 examples
targets:
  arabic:
    train: conll2017:arabic-train-high
    dev: conll2017:arabic-dev
    test: conll2017:arabic-test
  german:
    train: conll2017:german-train-high
    dev: conll2017:german-dev
    test: conll2017:german-test
  hungarian:
    train: conll2017:hungarian-train-high
    dev: conll2017:hungarian-dev
    test: conll2017:hungarian-test
  irish:
    train: conll2017:irish-train-high
    dev: conll2017:irish-dev
    test: conll2017:irish-test
  latin:
    train: conll2017:latin-train-high
    dev: conll2017:latin-dev
    test: conll2017:latin-test
  russian:
    train: conll2017:russian-train-high
    dev: conll2017:russian-dev
    test: conll2017:russian-test
recipe: best
