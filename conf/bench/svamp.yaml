# SVAMP: 1,000 simple word problems with misleading variations, and GSM8K's exemplars
_target_: harness.benchmarks.word_problems.Svamp
tasks: null
data_dir: ${data_dir}
