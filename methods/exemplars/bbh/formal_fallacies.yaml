# Model-written programs for the three questions of the official prompt.
- official: 0
  program: |-
    from itertools import product
    symbols = {"f": "friend", "s": "schoolmate", "g": "great-grandfather"}
    claims = ["Lesley is a friend", "friend or schoolmate suffices for great-grandfather", "Lesley is a great-grandfather"]
    formulas = []
    for claim in claims:
        formula = as_python_condition(claim, symbols, ret_type=str)
        formulas.append(f"({formula})")
    counterexample = " and ".join(formulas[:-1]) + " and not " + formulas[-1]
    refuted = any(eval(counterexample, dict(zip(symbols, case))) for case in product([False, True], repeat=len(symbols)))
    answer = "invalid" if refuted else "valid"
  simulated: ["f", "not (f or s) or g", "g"]
- official: 1
  program: |-
    from itertools import product
    symbols = {"g": "great-grandfather", "s": "stepbrother", "a": "ancestor"}
    claims = ["every non-great-grandfather is a stepbrother", "no ancestor is a great-grandfather", "every ancestor is a stepbrother"]
    formulas = []
    for claim in claims:
        formula = as_python_condition(claim, symbols, ret_type=str)
        formulas.append(f"({formula})")
    counterexample = " and ".join(formulas[:-1]) + " and not " + formulas[-1]
    refuted = any(eval(counterexample, dict(zip(symbols, case))) for case in product([False, True], repeat=len(symbols)))
    answer = "invalid" if refuted else "valid"
  simulated: ["g or s", "not a or not g", "not a or s"]
- official: 2
  program: |-
    from itertools import product
    symbols = {"p": "Paul Mitchell", "n": "Nioxin", "c": "Caress", "l": "Lush"}
    claims = ["every Paul Mitchell user uses Nioxin or Caress", "no Lush user uses both Nioxin and Caress", "no Paul Mitchell user uses Lush"]
    formulas = []
    for claim in claims:
        formula = as_python_condition(claim, symbols, ret_type=str)
        formulas.append(f"({formula})")
    counterexample = " and ".join(formulas[:-1]) + " and not " + formulas[-1]
    refuted = any(eval(counterexample, dict(zip(symbols, case))) for case in product([False, True], repeat=len(symbols)))
    answer = "invalid" if refuted else "valid"
  simulated: ["not p or n or c", "not (l and n and c)", "not p or not l"]
