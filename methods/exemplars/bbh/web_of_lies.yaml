# Model-written programs for the three questions of the official prompt.
- official: 0
  program: |-
    fidel = True
    jerry = fidel
    vina = jerry
    millicent = not vina
    raymond = not millicent
    answer = "Yes" if raymond else "No"
  simulated: []
- official: 1
  program: |-
    kristian = False
    millie = not kristian
    maybelle = millie
    fidel = not maybelle
    leda = not fidel
    answer = "Yes" if leda else "No"
  simulated: []
- official: 2
  program: |-
    kristian = True
    michaela = not kristian
    raymond = michaela
    osvaldo = raymond
    jamey = osvaldo
    answer = "Yes" if jamey else "No"
  simulated: []
