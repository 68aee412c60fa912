# Model-written programs for the three questions of the official prompt.
- official: 0
  program: |-
    words = "oven costume counterpart".split()
    answer = " ".join(sorted(words))
  simulated: []
- official: 1
  program: |-
    words = "hypochlorite ponderosa phone credulity".split()
    answer = " ".join(sorted(words))
  simulated: []
- official: 2
  program: |-
    words = "newt arson parthia seismography mugho aspect census".split()
    answer = " ".join(sorted(words))
  simulated: []
