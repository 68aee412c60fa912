# Model-written programs for the exemplars in benchmarks/fresh/tasks.yaml.
- official: 0
  program: |-
    words = "tundra biscuit mellow".split()
    answer = " ".join(sorted(words))
  simulated: []
- official: 1
  program: |-
    words = "sprout gable salmon easel wicker".split()
    answer = " ".join(sorted(words))
  simulated: []
- official: 2
  program: |-
    words = "crumb puddle crane ladle apron pastel".split()
    answer = " ".join(sorted(words))
  simulated: []
