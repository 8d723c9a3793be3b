# One pair of SIGMORPHON 2019, task 1. Choose another with --set pair=turkish--azeri.
task: inflection
pair: spanish--friulian
conditions: [none, original]
seeds: [1]
recipe: best
