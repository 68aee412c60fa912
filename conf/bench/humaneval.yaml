# HumanEval: 164 functions to finish; methods see the docstring's examples as tests
_target_: harness.benchmarks.humaneval.HumanEval
tasks: null
data_dir: ${data_dir}
