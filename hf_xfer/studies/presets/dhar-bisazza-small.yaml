# The same four rows with far less text and a narrow model, for two cores. For other text:
#   --set target.text=it.txt --set sources.fr=fr.txt
task: lm
title: Dhar & Bisazza (2018) in small
target: {name: it, text: "hf:wikimedia/wikipedia:20231101.it"}
sources: {fr: "hf:wikimedia/wikipedia:20231101.fr"}
source_size: 1_000_000
target_sizes: [500_000, 1_000_000]
conditions: [none, joint]
exclude: [{target_size: 1_000_000, condition: joint}]
benchmarks: {agreement: "gulordava:italian"}
held_out_size: 20_000
seeds: [1]
training: {hidden_size: 126, vocab_size: 10_000, batch_size: 32, epochs: 2, dropout: 0.1}
published: dhar-bisazza-2018
