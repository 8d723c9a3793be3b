# Ten runs of conll2017.yaml again, with plain words. `python scripts/write_plain_words.py data`
# writes those, in a folder `data` beside `results`.
task: inflection
title: CoNLL 2017 with 100 examples and plain words
targets:
  czech:
    train: conll2017:czech-train-low
    dev: conll2017:czech-dev
    test: conll2017:czech-test
    words: ../data/words/cs.txt
  dutch:
    train: conll2017:dutch-train-low
    dev: conll2017:dutch-dev
    test: conll2017:dutch-test
    words: ../data/words/nl.txt
  french:
    train: conll2017:french-train-low
    dev: conll2017:french-dev
    test: conll2017:french-test
    words: ../data/words/fr.txt
  german:
    train: conll2017:german-train-low
    dev: conll2017:german-dev
    test: conll2017:german-test
    words: ../data/words/de.txt
  hindi:
    train: conll2017:hindi-train-low
    dev: conll2017:hindi-dev
    test: conll2017:hindi-test
    words: ../data/words/hi.txt
  hungarian:
    train: conll2017:hungarian-train-low
    dev: conll2017:hungarian-dev
    test: conll2017:hungarian-test
    words: ../data/words/hu.txt
  italian:
    train: conll2017:italian-train-low
    dev: conll2017:italian-dev
    test: conll2017:italian-test
    words: ../data/words/it.txt
  russian:
    train: conll2017:russian-train-low
    dev: conll2017:russian-dev
    test: conll2017:russian-test
    words: ../data/words/ru.txt
  spanish:
    train: conll2017:spanish-train-low
    dev: conll2017:spanish-dev
    test: conll2017:spanish-test
    words: ../data/words/es.txt
  turkish:
    train: conll2017:turkish-train-low
    dev: conll2017:turkish-dev
    test: conll2017:turkish-test
    words: ../data/words/tr.txt
recipe: best
