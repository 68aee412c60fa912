# Model-written programs for the three questions of the official prompt.
- official: 0
  program: |-
    topic = "researching one's interests"
    options = {"(A)": "a huge waste", "(B)": "a huge deal"}
    scores = {}
    for letter, remark in options.items():
        score = sarcasm_out_of_ten(remark, topic, ret_type=int)
        scores[letter] = score
    answer = max(scores, key=scores.get)
  simulated: [9, 2]
- official: 1
  program: |-
    topic = "what helps your case"
    options = {"(A)": "avoiding ad hominem attacks", "(B)": "ad hominem attacks"}
    scores = {}
    for letter, remark in options.items():
        score = sarcasm_out_of_ten(remark, topic, ret_type=int)
        scores[letter] = score
    answer = max(scores, key=scores.get)
  simulated: [1, 9]
- official: 2
  program: |-
    topic = "where to expect consistency"
    options = {"(A)": "in politics", "(B)": "in morals"}
    scores = {}
    for letter, remark in options.items():
        score = sarcasm_out_of_ten(remark, topic, ret_type=int)
        scores[letter] = score
    answer = max(scores, key=scores.get)
  simulated: [8, 4]
