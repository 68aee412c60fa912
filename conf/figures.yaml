defaults:
  - config
  - _self_

runs: null # which, in order: methods as tables name them, or folders under results_dir: runs=[cot,gsm8k/pot]
labels: null # what to call each of `runs`: labels=[CoT,PoT]
benches: null # only these benchmarks, as tables name them
models: null # only these models
columns: 1 # or 2: 3.3 or 6.9 inches wide
titles: true # each figure says what it rests on; false leaves that to your caption
to: null # the folder (default: <results_dir>/figures)
