# BIG-Bench Hard: 6,511 reasoning questions in 23 tasks, with the official three-shot prompts
_target_: harness.benchmarks.bbh.Bbh
tasks: null  # all 27 files, or a list such as [navigate,snarks]
data_dir: ${data_dir}
