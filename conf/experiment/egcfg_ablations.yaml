# @package _global_
# the EG-CFG paper's ablations on MBPP and MBPP-ET
defaults:
  - override /bench: mbpp_et

hydra:
  mode: MULTIRUN
  sweeper:
    params:
      method: direct,egcfg/paper,egcfg/paper/one_candidate,egcfg/paper/gamma_1,egcfg/paper/minimal_trace
