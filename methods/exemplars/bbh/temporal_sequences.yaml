# Model-written programs for the three questions of the official prompt.
- official: 0
  program: |-
    woke, closed = 13, 19
    seen = [(14, 16), (16, 17), (17, 18), (18, 19)]
    free = [hour for hour in range(woke, closed) if not any(start <= hour < end for start, end in seen)]
    options = {"(A)": (13, 14), "(B)": (18, 19), "(C)": (17, 18), "(D)": (14, 16)}
    answer = next(letter for letter, (start, end) in options.items() if set(range(start, end)) <= set(free))
  simulated: []
- official: 1
  program: |-
    woke, closed = 7, 22
    seen = [(13, 14), (14, 15), (15, 18), (18, 21), (21, 22)]
    free = [hour for hour in range(woke, closed) if not any(start <= hour < end for start, end in seen)]
    options = {"(A)": (7, 13), "(B)": (21, 22), "(C)": (13, 14), "(D)": (15, 18)}
    answer = next(letter for letter, (start, end) in options.items() if set(range(start, end)) <= set(free))
  simulated: []
- official: 2
  program: |-
    woke, closed = 5, 16
    seen = [(5, 6), (6, 9), (9, 12), (12, 14), (14, 15)]
    free = [hour for hour in range(woke, closed) if not any(start <= hour < end for start, end in seen)]
    options = {"(A)": (9, 12), "(B)": (12, 14), "(C)": (5, 6), "(D)": (15, 16)}
    answer = next(letter for letter, (start, end) in options.items() if set(range(start, end)) <= set(free))
  simulated: []
