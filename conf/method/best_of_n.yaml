# samples programs until one passes the visible tests
defaults:
  - /method@inner: direct
  - _self_

_target_: harness.methods.sampling.BestOfN
n: 10 # programs at most
temperature: 0.8
top_p: 0.95
greedy_first: true # so that it can only add to `direct`
concurrency: 4 # programs of one problem at once
