# Model-written programs for the three questions of the official prompt.
- official: 0
  program: |-
    options = {"(A)": "chief", "(B)": "counselor"}
    readings = []
    for letter, person in options.items():
        natural = pronoun_naturally_means("they took the day off", person, ret_type=bool)
        readings += [letter] if natural else []
    answer = readings[0] if len(readings) == 1 else "(C)"
  simulated: [true, false]
- official: 1
  program: |-
    options = {"(A)": "secretary", "(B)": "manager"}
    readings = []
    for letter, person in options.items():
        natural = pronoun_naturally_means("he didn't reply", person, ret_type=bool)
        readings += [letter] if natural else []
    answer = readings[0] if len(readings) == 1 else "(C)"
  simulated: [true, false]
- official: 2
  program: |-
    options = {"(A)": "Bailey", "(B)": "director"}
    readings = []
    for letter, person in options.items():
        natural = pronoun_naturally_means("his office", person, ret_type=bool)
        readings += [letter] if natural else []
    answer = readings[0] if len(readings) == 1 else "(C)"
  simulated: [true, true]
