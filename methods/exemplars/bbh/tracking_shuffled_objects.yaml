# Model-written programs for the three questions of the official prompt.
- official: 0
  program: |-
    has = {"Alice": "yellow", "Bob": "blue", "Claire": "pink"}
    for a, b in [("Claire", "Alice"), ("Alice", "Bob"), ("Claire", "Bob")]:
        has[a], has[b] = has[b], has[a]
    letters = {"yellow": "(A)", "blue": "(B)", "pink": "(C)"}
    answer = letters[has["Bob"]]
  simulated: []
- official: 1
  program: |-
    has = {"Alice": "white", "Bob": "purple", "Claire": "pink"}
    for a, b in [("Bob", "Alice"), ("Bob", "Claire"), ("Bob", "Alice")]:
        has[a], has[b] = has[b], has[a]
    letters = {"white": "(A)", "purple": "(B)", "pink": "(C)"}
    answer = letters[has["Alice"]]
  simulated: []
- official: 2
  program: |-
    has = {"Alice": "Lola", "Bob": "Rodrigo", "Claire": "Patrick"}
    for a, b in [("Alice", "Bob"), ("Claire", "Bob"), ("Bob", "Alice")]:
        has[a], has[b] = has[b], has[a]
    letters = {"Lola": "(A)", "Rodrigo": "(B)", "Patrick": "(C)"}
    answer = letters[has["Alice"]]
  simulated: []
