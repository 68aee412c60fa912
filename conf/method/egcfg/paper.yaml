# EG-CFG with the paper's grid, templates, traces and limits
defaults:
  - /method/egcfg@_here_
  - _self_

grid_order: true
prose: true
horizons: [2, 3, 6, 8]
templates: [examples, long]
temperatures: [0.7, 0.75, 0.85, 0.95, 1.2, 1.5]
gammas: [0, 0.5, 1, 3]
top_k: null
trace: full
verdicts: false
drafts: all
max_tokens: 512
stdio_max_tokens: 1536
