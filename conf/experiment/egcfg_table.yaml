# @package _global_
# the EG-CFG paper's DeepSeek-V3 table, with its baselines, under visible and oracle selection
control: [egcfg/paper/endpoint]
# The published search stops on the scoring tests. That is the oracle, except on MBPP, where those are the visible ones.
# How it chose on DS-1000 is unknown.
claims:
  - {method: egcfg/paper/endpoint, beats: direct, bench: mbpp, protocol: visible, published: [96.6, 82.8], source: &egcfg "github.com/boazlavon/eg_cfg: DeepSeek-V3-0324"}
  - {method: egcfg/paper/endpoint, beats: mapcoder, bench: mbpp, protocol: visible, published: [96.6, 87.2], source: *egcfg}
  - {method: egcfg/paper/endpoint, beats: mgdebugger, bench: mbpp, protocol: visible, published: [96.6, 86.8], source: *egcfg}
  - {method: egcfg/paper/endpoint, beats: lpw, bench: mbpp, protocol: visible, published: [96.6, 84.0], source: *egcfg}
  - {method: egcfg/paper/endpoint, beats: direct, bench: mbpp_et, protocol: visible, published: [73.0, 64.8], source: *egcfg}
  - {method: egcfg/paper/endpoint, beats: mapcoder, bench: mbpp_et, protocol: visible, published: [73.0, 69.6], source: *egcfg}
  - {method: egcfg/paper/endpoint, beats: mgdebugger, bench: mbpp_et, protocol: visible, published: [73.0, 64.8], source: *egcfg}
  - {method: egcfg/paper/endpoint, beats: lpw, bench: mbpp_et, protocol: visible, published: [73.0, 65.2], source: *egcfg}
  - {method: egcfg/paper/endpoint, beats: direct, bench: humaneval, protocol: oracle, published: [99.4, 82.92], source: *egcfg}
  - {method: egcfg/paper/endpoint, beats: mapcoder, bench: humaneval, protocol: oracle, published: [99.4, 96.95], source: *egcfg}
  - {method: egcfg/paper/endpoint, beats: mgdebugger, bench: humaneval, protocol: oracle, published: [99.4, 87.2], source: *egcfg}
  - {method: egcfg/paper/endpoint, beats: lpw, bench: humaneval, protocol: oracle, published: [99.4, 95.12], source: *egcfg}
  - {method: egcfg/paper/endpoint, beats: direct, bench: humaneval_et, protocol: oracle, published: [89.02, 79.2], source: *egcfg}
  - {method: egcfg/paper/endpoint, beats: mapcoder, bench: humaneval_et, protocol: oracle, published: [89.02, 81.7], source: *egcfg}
  - {method: egcfg/paper/endpoint, beats: mgdebugger, bench: humaneval_et, protocol: oracle, published: [89.02, 81.09], source: *egcfg}
  - {method: egcfg/paper/endpoint, beats: lpw, bench: humaneval_et, protocol: oracle, published: [89.02, 84.74], source: *egcfg}
  - {method: egcfg/paper/endpoint, beats: direct, bench: codecontests, protocol: oracle, published: [60.6, 41.81], source: *egcfg}
  - {method: egcfg/paper/endpoint, beats: mapcoder, bench: codecontests, protocol: oracle, published: [60.6, 50.3], source: *egcfg}
  - {method: egcfg/paper/endpoint, beats: direct, bench: ds1000, protocol: visible, published: [69.9, 38.9], source: *egcfg}

stop_early: false # a method that never answers is a result here, and its verdicts say so
hydra:
  mode: MULTIRUN
  sweeper:
    params:
      # An extended set also runs its base benchmark.
      bench: mbpp_et,humaneval_et,codecontests,ds1000
      method: direct,best_of_n,self_debug,ldb,mgdebugger,mapcoder,lpw,egcfg/paper/single_attempt,egcfg/paper/endpoint
      protocol: visible,oracle
