# egcfg with its two unguided attempts and four guided ones
defaults:
  - /method/egcfg@_here_
  - _self_

attempts: 6
