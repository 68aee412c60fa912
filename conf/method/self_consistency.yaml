# majority vote over samples of cot, or of another: method@method.inner=pot
defaults:
  - /method@inner: cot
  - _self_

_target_: harness.methods.sampling.SelfConsistency
n: null # samples; null is as many as budget.tokens allows, or 40 without a budget
temperature: 0.4
top_p: 1.0
concurrency: 8 # samples of one problem at once
