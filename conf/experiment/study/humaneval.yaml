# @package _global_
# the project's own study: HumanEval and HumanEval-ET
defaults:
  - override /bench: humaneval_et
  - override /model: smollm2_360m

limit: 40
seed: 0
results_dir: results/runs/study

claims:
  - {method: egcfg/study, beats: direct, bench: humaneval, published: [99.4, 82.92], source: "github.com/boazlavon/eg_cfg: DeepSeek-V3-0324"}
  - {method: egcfg/study, beats: direct, bench: humaneval_et, published: [89.02, 79.2], source: "github.com/boazlavon/eg_cfg: DeepSeek-V3-0324"}

hydra:
  mode: MULTIRUN
  sweeper:
    params:
      method: direct,cot,best_of_n/study,self_debug/four_attempts,egcfg/study
