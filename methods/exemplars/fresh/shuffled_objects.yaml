# Model-written programs for the exemplars in benchmarks/fresh/tasks.yaml.
- official: 0
  program: |-
    has = {"Ada": "key", "Jun": "map", "Omar": "bell", "Nia": "cup", "Ivo": "hat"}
    for a, b in [("Ada", "Jun"), ("Omar", "Nia"), ("Jun", "Omar")]:
        has[a], has[b] = has[b], has[a]
    letters = {"cup": "(A)", "hat": "(B)", "map": "(C)", "key": "(D)", "bell": "(E)"}
    answer = letters[has["Omar"]]
  simulated: []
- official: 1
  program: |-
    has = {"Lena": "rope", "Kofi": "pen", "Chen": "fan", "Dara": "coin", "Emil": "mask"}
    for a, b in [("Chen", "Emil"), ("Lena", "Kofi"), ("Emil", "Lena"), ("Dara", "Lena")]:
        has[a], has[b] = has[b], has[a]
    letters = {"fan": "(A)", "rope": "(B)", "coin": "(C)", "mask": "(D)", "pen": "(E)"}
    answer = letters[has["Dara"]]
  simulated: []
- official: 2
  program: |-
    has = {"Hana": "kite", "Boris": "ring", "Priya": "comb", "Mateo": "lamp", "Farah": "scarf"}
    for a, b in [("Mateo", "Boris"), ("Boris", "Hana"), ("Priya", "Farah")]:
        has[a], has[b] = has[b], has[a]
    letters = {"ring": "(A)", "scarf": "(B)", "lamp": "(C)", "comb": "(D)", "kite": "(E)"}
    answer = letters[has["Hana"]]
  simulated: []
