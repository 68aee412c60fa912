# HumanEval+: the programs of the HumanEval run, graded on about 750 hidden inputs each
defaults:
  - /bench@base: humaneval
  - _self_

_target_: harness.benchmarks.plus.HumanEvalPlus
tasks: null
data_dir: ${data_dir}
