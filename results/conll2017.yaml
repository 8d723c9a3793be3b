# The recipe `best` on 26 languages of CoNLL 2017, task 1. The task's list of 100 examples is the
# start of its list of 1,000.
task: inflection
title: CoNLL 2017 with 100 and 1,000 examples
targets:
  albanian: conll2017:albanian
  arabic: conll2017:arabic
  basque: conll2017:basque
  catalan: conll2017:catalan
  czech: conll2017:czech
  danish: conll2017:danish
  dutch: conll2017:dutch
  english: conll2017:english
  french: conll2017:french
  german: conll2017:german
  hindi: conll2017:hindi
  hungarian: conll2017:hungarian
  irish: conll2017:irish
  italian: conll2017:italian
  latin: conll2017:latin
  northern-sami: conll2017:northern-sami
  polish: conll2017:polish
  portuguese: conll2017:portuguese
  quechua: conll2017:quechua
  russian: conll2017:russian
  slovak: conll2017:slovak
  spanish: conll2017:spanish
  swedish: conll2017:swedish
  turkish: conll2017:turkish
  ukrainian: conll2017:ukrainian
  urdu: conll2017:urdu
target_sizes: [100, 1000]
recipe: best
