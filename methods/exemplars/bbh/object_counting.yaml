# Model-written programs for the three questions of the official prompt.
- official: 0
  program: |-
    things = {"blackberry": 1, "clarinet": 1, "nectarine": 1, "plum": 1, "strawberry": 1, "banana": 1, "flute": 1, "orange": 1, "violin": 1}
    total = 0
    for thing, count in things.items():
        belongs = is_in_category(thing, "fruits", ret_type=bool)
        total += count if belongs else 0
    answer = total
  simulated: [true, false, true, true, true, true, false, true, false]
- official: 1
  program: |-
    things = {"orange": 1, "raspberry": 1, "peach": 2, "blackberry": 1, "apple": 1, "grape": 1, "nectarine": 1, "plum": 3}
    total = 0
    for thing, count in things.items():
        belongs = is_in_category(thing, "fruits", ret_type=bool)
        total += count if belongs else 0
    answer = total
  simulated: [true, true, true, true, true, true, true, true]
- official: 2
  program: |-
    things = {"lettuce": 1, "broccoli": 1, "onion": 1, "celery": 1, "carrot": 2, "garlic": 1, "yam": 1}
    total = 0
    for thing, count in things.items():
        belongs = is_in_category(thing, "vegetables", ret_type=bool)
        total += count if belongs else 0
    answer = total
  simulated: [true, true, true, true, true, true, true]
