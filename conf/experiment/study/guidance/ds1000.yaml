# @package _global_
# the project's own study: guidance on ten problems from each DS-1000 library
defaults:
  - override /bench: ds1000
  - override /model: smollm2_1_7b

limit: 70
seed: 0
results_dir: results/runs/study

claims:
  - {method: egcfg/six_attempts, beats: direct, bench: ds1000, published: [69.9, 38.9], source: "github.com/boazlavon/eg_cfg: DeepSeek-V3-0324"}

hydra:
  mode: MULTIRUN
  sweeper:
    params:
      method: direct,egcfg/six_attempts
