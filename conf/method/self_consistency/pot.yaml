# majority vote over samples of pot
defaults:
  - self_consistency
  - override /method@inner: pot
