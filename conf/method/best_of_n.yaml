# samples programs until one passes the visible tests: the control for egcfg
defaults:
  - /method@inner: egcfg/unguided
  - _self_

_target_: harness.methods.sampling.BestOfN
n: null # programs at most; null is as many as budget.tokens allows, or 10 without a budget
temperature: 0.8
top_p: 0.95
greedy_first: true # the first program of each template is greedy, as EG-CFG's are
concurrency: 4 # programs of one problem at once
