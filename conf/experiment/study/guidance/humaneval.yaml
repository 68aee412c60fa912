# @package _global_
# the project's own study: guidance and sampling on HumanEval, with its ET and Plus tests
defaults:
  - override /bench: humaneval_et
  - override /model: smollm2_1_7b

limit: 80
seed: 0
results_dir: results/runs/study

claims:
  - {method: egcfg/six_attempts, beats: direct, bench: humaneval_et, published: [89.02, 79.2], source: "github.com/boazlavon/eg_cfg: DeepSeek-V3-0324"}
  - {method: egcfg/six_attempts, beats: control, bench: humaneval_et}
  - {method: egcfg/six_attempts, beats: control, bench: humaneval_plus}

hydra:
  mode: MULTIRUN
  sweeper:
    params:
      bench: humaneval_et,humaneval_plus
      method: direct,egcfg/six_attempts
