# pot/paper with no exemplars
defaults:
  - /method/pot/paper@_here_
  - _self_

shots: 0
