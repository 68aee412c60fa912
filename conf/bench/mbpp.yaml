# MBPP: 500 short Python functions, graded on the three asserts that the method sees
_target_: harness.benchmarks.mbpp.Mbpp
tasks: null
subset: full  # or sanitized: 257 test problems with reworded tasks
split: test  # or, without the problems of MBPP+, train (266) for developing prompts and validation (51) for checking them
data_dir: ${data_dir}
