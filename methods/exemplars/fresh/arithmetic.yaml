# Model-written programs for the exemplars in benchmarks/fresh/tasks.yaml.
- official: 0
  program: |-
    answer = (4 - -7) * 3 + -8
  simulated: []
- official: 1
  program: |-
    answer = -6 * 5 - (2 + 9 * -3) + 1
  simulated: []
- official: 2
  program: |-
    answer = (8 + -2 * 7) * (-3 - (5 - 1))
  simulated: []
