# Newly generated problems in the style of BBH, and three long-input tasks; needs no download
_target_: harness.benchmarks.fresh.Fresh
tasks: null  # null: the six short tasks; the long ones are needles, totals and judgements
size: 6  # operands, words, kinds of object, swaps or moves in a short problem (3 to 50)
length: 4000  # approximate tokens in a long input (1000 to 1000000)
count: 250  # problems in each task (at most 100000)
seed: 0  # picks the problems; the run's own seed does not change them
