# Model-written programs for the worked examples of MATH-500 and AIME.
- official: 0
  program: |-
    from fractions import Fraction
    from math import comb
    draws = comb(9, 3)
    all_differ = 4 * 3 * 2
    all_alike = comb(4, 3) + comb(3, 3)
    answer = str(Fraction(draws - all_differ - all_alike, draws))
  simulated: []
- official: 1
  program: |-
    import sympy
    x = sympy.Symbol("x")
    left, right = sympy.solve(x**2 - 3 * x - 2 - (x + 1), x)
    distance = sympy.Point(left, left + 1).distance(sympy.Point(right, right + 1))
    answer = str(distance)
  simulated: []
- official: 2
  program: |-
    fitting = [n for n in range(1, 601) if (n * n + n) % 12 == 0]
    answer = len(fitting)
  simulated: []
