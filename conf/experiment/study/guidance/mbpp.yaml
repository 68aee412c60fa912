# @package _global_
# the project's own study: guidance and sampling on MBPP and MBPP-ET
defaults:
  - override /bench: mbpp_et
  - override /model: smollm2_1_7b

limit: 150
seed: 0
results_dir: results/runs/study

claims:
  - {method: egcfg/six_attempts, beats: direct, bench: mbpp_et, published: [59.8, 42.6], source: "github.com/boazlavon/eg_cfg: DeepSeek-Coder-1.3B"}
  - {method: egcfg/six_attempts, beats: control, bench: mbpp}
  - {method: egcfg/six_attempts, beats: control, bench: mbpp_et}

hydra:
  mode: MULTIRUN
  sweeper:
    params:
      method: direct,egcfg/six_attempts
