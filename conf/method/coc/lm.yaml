# the model reads the program and answers
defaults:
  - coc
  - _self_

variant: lm
