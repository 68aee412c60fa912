# @package _global_
# the EG-CFG paper's ablations on MBPP and MBPP-ET
defaults:
  - override /bench: mbpp_et

claims:
  - {method: egcfg/paper/local, beats: egcfg/paper/one_candidate, bench: mbpp, published: [83.2, 58.2], source: &table_6 "arXiv 2506.10948v2, Table 6, second-hand: DeepSeek-Coder-1.3B"}
  - {method: egcfg/paper/local, beats: egcfg/paper/gamma_1, bench: mbpp, published: [83.2, 75.2], source: *table_6}
  - {method: egcfg/paper/local, beats: egcfg/paper/minimal_trace, bench: mbpp, published: [83.2, 76.4], source: *table_6}
  - {method: egcfg/paper/local, beats: egcfg/paper/one_candidate, bench: mbpp_et, published: [59.8, 43.6], source: *table_6}
  - {method: egcfg/paper/local, beats: egcfg/paper/gamma_1, bench: mbpp_et, published: [59.8, 48.2], source: *table_6}
  - {method: egcfg/paper/local, beats: egcfg/paper/minimal_trace, bench: mbpp_et, published: [59.8, 51.2], source: *table_6}

stop_early: false # a method that never answers is a result here, and its verdicts say so
hydra:
  mode: MULTIRUN
  sweeper:
    params:
      method: direct,egcfg/paper/local,egcfg/paper/one_candidate,egcfg/paper/gamma_1,egcfg/paper/minimal_trace
