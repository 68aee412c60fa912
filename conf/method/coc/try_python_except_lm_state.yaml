# Python, and if that fails, coc/lm_state
defaults:
  - coc
  - _self_

variant: try_python_except_lm_state
