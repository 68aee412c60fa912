# Model-written programs for the three questions of the official prompt.
- official: 0
  program: |-
    columns = ["name", "age", "height", "weight"]
    rows = [["Louis", 7, 50, 11], ["Bernard", 5, 80, 13], ["Vincent", 9, 60, 11], ["Gwen", 8, 70, 15]]
    rows.append(["James", 12, 90, 12])
    column = column_meant_by("years old", columns, ret_type=str)
    count = sum(row[columns.index(column)] < 8 for row in rows)
    letters = {1: "(A)", 2: "(B)", 3: "(C)", 4: "(D)", 5: "(E)"}
    answer = letters[count]
  simulated: ["age"]
- official: 1
  program: |-
    columns = ["name", "age", "height", "weight"]
    rows = [["Louis", 7, 50, 11], ["Bernard", 5, 80, 13], ["Vincent", 9, 60, 11], ["Gwen", 8, 70, 15]]
    column = column_meant_by("youngest", columns, ret_type=str)
    name = min(rows, key=lambda row: row[columns.index(column)])[0]
    letters = {"Louis": "(A)", "Bernard": "(B)", "Vincent": "(C)", "Gwen": "(D)", "James": "(E)"}
    answer = letters[name]
  simulated: ["age"]
- official: 2
  program: |-
    columns = ["name", "age", "height", "weight"]
    rows = [["Louis", 7, 50, 11], ["Bernard", 5, 80, 13], ["Vincent", 9, 60, 11], ["Gwen", 8, 70, 15]]
    column = column_meant_by("alphabetic order", columns, ret_type=str)
    name = sorted(rows, key=lambda row: row[columns.index(column)])[1][0]
    letters = {"Louis": "(A)", "Bernard": "(B)", "Vincent": "(C)", "Gwen": "(D)", "James": "(E)"}
    answer = letters[name]
  simulated: ["name"]
