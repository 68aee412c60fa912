# @package _global_
# the EG-CFG paper's ablations on MBPP and MBPP-ET
defaults:
  - override /bench: mbpp_et

hydra:
  mode: MULTIRUN
  sweeper:
    params:
      method: direct,egcfg,egcfg/one_candidate,egcfg/gamma_1,egcfg/minimal_trace
