# the model writes the program's whole trace, and answers
defaults:
  - coc
  - _self_

variant: lm_state
