# Model-written programs for the exemplars in benchmarks/fresh/tasks.yaml.
- official: 0
  program: |-
    steps = {"forward": 0, "backward": 0, "left": 0, "right": 0}
    for count, direction in [(4, "left"), (2, "forward"), (4, "right"), (2, "backward")]:
        steps[direction] += count
    answer = "Yes" if steps["forward"] == steps["backward"] and steps["left"] == steps["right"] else "No"
  simulated: []
- official: 1
  program: |-
    x, y, dx, dy = 0, 0, 0, 1
    for move in ["right", 5, 1, "around", 8]:
        if isinstance(move, int):
            x, y = x + move * dx, y + move * dy
        else:
            dx, dy = {"left": (-dy, dx), "right": (dy, -dx), "around": (-dx, -dy)}[move]
    answer = "Yes" if (x, y) == (0, 0) else "No"
  simulated: []
- official: 2
  program: |-
    x, y, dx, dy = 0, 0, 0, 1
    for move in [3, "left", 6, "around", 6, "right", 3]:
        if isinstance(move, int):
            x, y = x + move * dx, y + move * dy
        else:
            dx, dy = {"left": (-dy, dx), "right": (dy, -dx), "around": (-dx, -dy)}[move]
    answer = "Yes" if (x, y) == (0, 0) else "No"
  simulated: []
