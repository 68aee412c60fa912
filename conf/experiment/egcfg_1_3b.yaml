# @package _global_
# the EG-CFG paper's table for its 1.3B model, on MBPP and MBPP-ET
defaults:
  - override /bench: mbpp_et

control: [egcfg/paper/local]
claims:
  - {method: egcfg/paper/local, beats: direct, bench: mbpp, published: [83.2, 49.4], source: "github.com/boazlavon/eg_cfg: DeepSeek-Coder-1.3B"}
  - {method: egcfg/paper/local, beats: direct, bench: mbpp_et, published: [59.8, 42.6], source: "the same, where a problem is solved if any stored attempt passes"}

stop_early: false # a method that never answers is a result here, and its verdicts say so
hydra:
  mode: MULTIRUN
  sweeper:
    params:
      method: direct,mgdebugger,mapcoder,lpw,egcfg/paper/local
