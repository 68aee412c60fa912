# @package _global_
# the EG-CFG paper's main table, with its baselines, under visible and oracle selection
hydra:
  mode: MULTIRUN
  sweeper:
    params:
      # An extended set also runs its base benchmark.
      bench: mbpp_et,humaneval_et,codecontests,ds1000
      method: direct,best_of_n,self_debug,ldb,mgdebugger,mapcoder,lpw,egcfg/paper/single_attempt,egcfg/paper
      protocol: visible,oracle
