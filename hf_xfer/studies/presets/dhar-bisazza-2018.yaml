# Table 1 in Dhar & Bisazza (2018), at the paper's sizes: Italian alone, French + Italian, larger
# Italian, and the unigram baseline. It needs a GPU.
task: lm
title: Dhar & Bisazza (2018), Table 1
target: {name: it, text: "hf:wikimedia/wikipedia:20231101.it"}
sources: {fr: "hf:wikimedia/wikipedia:20231101.fr"}
source_size: 80_000_000
target_sizes: [10_000_000, 80_000_000]
conditions: [none, joint]
exclude: [{target_size: 80_000_000, condition: joint}]
benchmarks: {agreement: "gulordava:italian"}
seeds: [1]
published: dhar-bisazza-2018
