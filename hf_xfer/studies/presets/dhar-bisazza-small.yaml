# Table 1 with less text and the `fast` recipe, and with two controls: about an hour and a quarter
# on two cores. For other text:
#   --set target.text=it.txt --set sources.fr=fr.txt
task: lm
title: Dhar & Bisazza (2018) in small
target: {name: it, text: "hf:wikimedia/wikipedia:20231101.it"}
sources: {fr: "hf:wikimedia/wikipedia:20231101.fr"}
source_size: 9_000_000
target_sizes: [3_000_000, 9_000_000]
conditions: [none, joint, matched, shuffled]
# A target as large as its source is not repeated, so `matched` would be `none` again.
exclude: [{target_size: 9_000_000, condition: matched}]
benchmarks: {agreement: "gulordava:italian"}
held_out_size: 50_000
seeds: [1, 2, 3]
recipe: fast
# Beside its source the smaller target is read six times, which needs more dropout.
training: {epochs: 2, dropout: 0.15}
published: dhar-bisazza-2018
