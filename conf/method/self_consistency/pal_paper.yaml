# majority vote over samples of pal/paper, at its paper's temperature
defaults:
  - self_consistency
  - _self_
  - override /method@inner: pal

temperature: 0.7
top_p: 0.95
inner:
  paper_limits: true
