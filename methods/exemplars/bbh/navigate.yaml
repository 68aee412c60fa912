# Model-written programs for the three questions of the official prompt.
- official: 0
  program: |-
    x, y, dx, dy = 0, 0, 0, 1
    for move in ["left", "around", "left", 7, 2, 4, 8]:
        if isinstance(move, int):
            x, y = x + move * dx, y + move * dy
        else:
            dx, dy = {"left": (-dy, dx), "right": (dy, -dx), "around": (-dx, -dy)}[move]
    answer = "Yes" if (x, y) == (0, 0) else "No"
  simulated: []
- official: 1
  program: |-
    x, y, dx, dy = 0, 0, 0, 1
    for move in ["around", 1, 6, "around", 6, 9, 1]:
        if isinstance(move, int):
            x, y = x + move * dx, y + move * dy
        else:
            dx, dy = {"left": (-dy, dx), "right": (dy, -dx), "around": (-dx, -dy)}[move]
    answer = "Yes" if (x, y) == (0, 0) else "No"
  simulated: []
- official: 2
  program: |-
    steps = {"forward": 0, "backward": 0, "left": 0, "right": 0}
    for count, direction in [(2, "right"), (9, "left"), (7, "right")]:
        steps[direction] += count
    answer = "Yes" if steps["forward"] == steps["backward"] and steps["left"] == steps["right"] else "No"
  simulated: []
