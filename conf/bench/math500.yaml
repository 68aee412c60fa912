# MATH-500: competition problems whose answers are compared as expressions
_target_: harness.benchmarks.maths.Math500
tasks: null
reply_tokens: 4096  # every method's limit on a reply
data_dir: ${data_dir}
