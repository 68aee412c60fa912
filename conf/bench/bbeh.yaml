# BIG-Bench Extra Hard: 4,520 long reasoning questions in 23 tasks
_target_: harness.benchmarks.bbeh.Bbeh
tasks: null  # all 23, or a list such as [zebra_puzzles,nycc]
subset: full  # or mini: 20 of each task
reply_tokens: 8192  # every method's limit on a reply
data_dir: ${data_dir}
