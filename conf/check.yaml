defaults:
  - config
  - _self_

baseline: ??? # a run folder, or an export of one
candidate: null # a run folder; without one, the baseline's configuration runs again, with the options you give
replay: false # run it again on the baseline's recorded replies, not on the live model
tolerance: 0.0 # the drop in accuracy, from 0 to 1, that a live model is allowed
alpha: 0.05 # how often two equal live systems may raise a false alarm
markdown: null # write a summary here
junit: null # write JUnit XML here
