# MBPP+: 378 MBPP problems, graded on about 100 hidden inputs each
_target_: harness.benchmarks.plus.MbppPlus
tasks: null
data_dir: ${data_dir}
