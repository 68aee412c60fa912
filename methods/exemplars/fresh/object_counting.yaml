# Model-written programs for the exemplars in benchmarks/fresh/tasks.yaml.
- official: 0
  program: |-
    things = {"pear": 2, "violin": 1, "fig": 3, "otter": 1}
    total = 0
    for thing, count in things.items():
        belongs = is_in_category(thing, "fruits", ret_type=bool)
        total += count if belongs else 0
    answer = total
  simulated: [true, false, true, false]
- official: 1
  program: |-
    things = {"desk": 1, "goat": 4, "onion": 2, "tiger": 1, "frog": 3}
    total = 0
    for thing, count in things.items():
        belongs = is_in_category(thing, "animals", ret_type=bool)
        total += count if belongs else 0
    answer = total
  simulated: [false, true, false, true, true]
- official: 2
  program: |-
    things = {"truck": 5, "harp": 2, "lemon": 1, "chair": 3}
    total = 0
    for thing, count in things.items():
        belongs = is_in_category(thing, "musical instruments", ret_type=bool)
        total += count if belongs else 0
    answer = total
  simulated: [false, true, false, false]
