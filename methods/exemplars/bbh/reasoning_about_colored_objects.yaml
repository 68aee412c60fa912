# Model-written programs for the three questions of the official prompt.
- official: 0
  program: |-
    colors = {"pencil": "red", "mug": "purple", "keychain": "burgundy", "teddy bear": "fuchsia", "plate": "black", "stress ball": "blue"}
    item = item_meant_by("the stress ball", colors, ret_type=str)
    color = colors[item]
    options = "red orange yellow green blue brown magenta fuchsia mauve teal turquoise burgundy silver gold black grey purple pink".split()
    answer = f"({chr(65 + options.index(color))})"
  simulated: ["stress ball"]
- official: 1
  program: |-
    colors = {"paperclip": "purple", "stress ball": "pink", "keychain": "brown", "charger": "green", "spinner": "mauve", "pen": "burgundy"}
    item = item_meant_by("the stress ball", colors, ret_type=str)
    place = list(colors).index(item)
    color = list(colors.values())[place + 1]
    options = "red orange yellow green blue brown magenta fuchsia mauve teal turquoise burgundy silver gold black grey purple pink".split()
    answer = f"({chr(65 + options.index(color))})"
  simulated: ["stress ball"]
- official: 2
  program: |-
    colors = {"plate": "teal", "keychain": "burgundy", "charger": "yellow", "mug": "orange", "notebook": "pink", "cup": "grey"}
    item = item_meant_by("the teal item", colors, ret_type=str)
    place = list(colors).index(item)
    count = sum(color != "orange" for color in list(colors.values())[:place])
    options = [0, 1, 2, 3, 4, 5, 6]
    answer = f"({chr(65 + options.index(count))})"
  simulated: ["plate"]
