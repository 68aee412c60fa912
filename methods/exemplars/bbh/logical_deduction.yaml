# Model-written programs for the three questions of the official prompt.
- official: 0
  program: |-
    from itertools import permutations
    letters = {"Amy": "(A)", "Eli": "(B)", "Eve": "(C)"}
    first_to_last = next(p for p in permutations(letters) if p.index("Eve") < p.index("Amy") and p.index("Eli") > p.index("Amy"))
    answer = letters[first_to_last[-1]]
  simulated: []
- official: 1
  program: |-
    from itertools import permutations
    letters = {"white": "(A)", "green": "(B)", "orange": "(C)"}
    left_to_right = next(p for p in permutations(letters) if p.index("green") > p.index("white") and p[-1] == "orange")
    answer = letters[left_to_right[0]]
  simulated: []
- official: 2
  program: |-
    from itertools import permutations
    letters = {"red": "(A)", "gray": "(B)", "white": "(C)"}
    left_to_right = next(p for p in permutations(letters) if p.index("white") < p.index("gray") and p[1] == "red")
    answer = letters[left_to_right[0]]
  simulated: []
