# Model-written programs for the exemplars in benchmarks/fresh/tasks.yaml.
- official: 0
  program: |-
    answer = not ( True and False ) and not False
  simulated: []
- official: 1
  program: |-
    answer = ( not True or False ) or not ( False or True )
  simulated: []
- official: 2
  program: |-
    answer = ( True or not True ) and not ( not False and ( False or True ) )
  simulated: []
