# Model-written programs for the three questions of the official prompt.
- official: 0
  program: |-
    original = "whitesnake"
    options = {"(A)": "whitesnape", "(B)": "whitesnapke", "(C)": "whitesnuake", "(D)": "mwhitesnake"}
    scores = {}
    for letter, edit in options.items():
        score = humor_out_of_ten(edit, original, ret_type=int)
        scores[letter] = score
    answer = max(scores, key=scores.get)
  simulated: [8, 0, 0, 0]
- official: 1
  program: |-
    original = "one of our dinosaurs is missing"
    options = {"(A)": "one -> ofne", "(B)": "of -> af", "(C)": "missing -> pissing", "(D)": "dinosaurs -> dinosaur"}
    scores = {}
    for letter, edit in options.items():
        score = humor_out_of_ten(edit, original, ret_type=int)
        scores[letter] = score
    answer = max(scores, key=scores.get)
  simulated: [0, 0, 8, 1]
- official: 2
  program: |-
    original = "counting crows"
    options = {"(A)": "countingy crows", "(B)": "counting cows", "(C)": "courting crows", "(D)": "coutnting crows"}
    scores = {}
    for letter, edit in options.items():
        score = humor_out_of_ten(edit, original, ret_type=int)
        scores[letter] = score
    answer = max(scores, key=scores.get)
  simulated: [0, 8, 5, 0]
