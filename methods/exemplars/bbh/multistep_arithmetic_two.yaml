# Model-written programs for the three questions of the official prompt.
- official: 0
  program: |-
    left = -5 + 9 * -4 - 0
    right = 4 + -7 + 0 * -5
    answer = left * right
  simulated: []
- official: 1
  program: |-
    left = -9 * 7 * 7 * -9
    right = 4 * -9 - 8 - -4
    answer = left + right
  simulated: []
- official: 2
  program: |-
    left = -3 + 5 * 8 * -4
    right = 9 - 8 * -7 + -9
    answer = left - right
  simulated: []
