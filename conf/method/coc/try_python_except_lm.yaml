# Python, and if that fails, coc/lm
defaults:
  - coc
  - _self_

variant: try_python_except_lm
