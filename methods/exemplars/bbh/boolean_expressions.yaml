# Model-written programs for the three questions of the official prompt.
- official: 0
  program: |-
    answer = not (not not True)
  simulated: []
- official: 1
  program: |-
    answer = True and False and not True and True
  simulated: []
- official: 2
  program: |-
    answer = not not (not False)
  simulated: []
