# HumanEval-ET: the programs of the HumanEval run, graded on about 100 hidden asserts each
defaults:
  - /bench@base: humaneval
  - _self_
_target_: harness.benchmarks.humaneval.HumanEvalEt
tasks: null
data_dir: ${data_dir}
