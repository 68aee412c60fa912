# GSM-Hard: GSM8K's 1,319 test problems with large numbers, and GSM8K's exemplars
_target_: harness.benchmarks.word_problems.GsmHard
tasks: null
data_dir: ${data_dir}
