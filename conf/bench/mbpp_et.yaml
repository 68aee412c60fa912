# MBPP-ET: the programs of the MBPP run, graded on about 100 hidden asserts each
defaults:
  - /bench@base: mbpp
  - _self_
_target_: harness.benchmarks.mbpp.MbppEt
tasks: null
subset: ${.base.subset}  # only full has extended tests
split: ${.base.split}  # only test has extended tests
data_dir: ${data_dir}
