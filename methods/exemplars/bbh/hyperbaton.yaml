# Model-written programs for the three questions of the official prompt.
- official: 0
  program: |-
    order = ["opinion", "size", "age", "shape", "color", "origin", "material", "purpose"]
    adjectives_in_a = ["rubber", "terrible"]
    ranks = []
    for adjective in adjectives_in_a:
        kind = kind_of_adjective(adjective, order, ret_type=str)
        ranks.append(order.index(kind))
    answer = "(A)" if ranks == sorted(ranks) else "(B)"
  simulated: ["material", "opinion"]
- official: 1
  program: |-
    order = ["opinion", "size", "age", "shape", "color", "origin", "material", "purpose"]
    adjectives_in_a = ["repulsive", "small", "Brazilian", "exercise"]
    ranks = []
    for adjective in adjectives_in_a:
        kind = kind_of_adjective(adjective, order, ret_type=str)
        ranks.append(order.index(kind))
    answer = "(A)" if ranks == sorted(ranks) else "(B)"
  simulated: ["opinion", "size", "origin", "purpose"]
- official: 2
  program: |-
    order = ["opinion", "size", "age", "shape", "color", "origin", "material", "purpose"]
    adjectives_in_a = ["blue", "gold", "wonderful", "square"]
    ranks = []
    for adjective in adjectives_in_a:
        kind = kind_of_adjective(adjective, order, ret_type=str)
        ranks.append(order.index(kind))
    answer = "(A)" if ranks == sorted(ranks) else "(B)"
  simulated: ["color", "material", "opinion", "shape"]
