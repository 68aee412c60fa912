# CodeContests: 165 competition problems on standard input and output
_target_: harness.benchmarks.codecontests.CodeContests
tasks: null
data_dir: ${data_dir}
