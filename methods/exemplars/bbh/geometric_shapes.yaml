# Model-written programs for the three questions of the official prompt.
- official: 0
  program: |-
    points = [(31, 73), (32, 59), (44, 50), (49, 41), (64, 37), (71, 55), (64, 76), (52, 61), (31, 73)]
    corners = len(set(points))
    shape = {2: "line", 3: "triangle", 5: "pentagon", 6: "hexagon", 7: "heptagon", 8: "octagon"}[corners]
    options = "circle heptagon hexagon kite line octagon pentagon rectangle sector triangle".split()
    answer = f"({chr(65 + options.index(shape))})"
  simulated: []
- official: 1
  program: |-
    points = [(14.19, 26.04), (51.43, 39.21), (58.44, 36.69), (56.63, 30.17), (48.53, 26.66), (14.19, 26.04)]
    corners = len(set(points))
    shape = {2: "line", 3: "triangle", 5: "pentagon", 6: "hexagon", 7: "heptagon", 8: "octagon"}[corners]
    options = "circle heptagon hexagon kite line octagon pentagon rectangle sector triangle".split()
    answer = f"({chr(65 + options.index(shape))})"
  simulated: []
- official: 2
  program: |-
    from math import dist
    points = [(41, 43), (37, 34), (41, 33), (45, 34), (41, 43)]
    sides = [round(dist(a, b), 1) for a, b in zip(points, points[1:]) if a != b]
    arcs = 0
    shape = shape_with(sides, arcs, ret_type=str)
    options = "circle heptagon hexagon kite line octagon pentagon rectangle sector triangle".split()
    answer = f"({chr(65 + options.index(shape))})"
  simulated: ["kite"]
