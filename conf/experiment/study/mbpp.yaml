# @package _global_
# the project's own study: MBPP and MBPP-ET
defaults:
  - override /bench: mbpp_et
  - override /model: smollm2_360m

limit: 50
seed: 0
results_dir: results/runs/study

claims:
  - {method: egcfg/study, beats: direct, bench: mbpp, published: [83.2, 49.4], source: "github.com/boazlavon/eg_cfg: DeepSeek-Coder-1.3B"}
  - {method: egcfg/study, beats: direct, bench: mbpp_et, published: [59.8, 42.6], source: "github.com/boazlavon/eg_cfg: DeepSeek-Coder-1.3B"}
  - {method: self_debug/four_attempts, beats: direct, bench: mbpp, published: [80.6, 68.3], source: "github.com/boazlavon/eg_cfg, second-hand: GPT-4"}

hydra:
  mode: MULTIRUN
  sweeper:
    params:
      method: direct,cot,best_of_n/study,self_debug/four_attempts,egcfg/study
