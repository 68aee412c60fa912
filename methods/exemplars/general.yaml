# Model-written examples for any task that brings none of its own.
- question: A market stall sold 4 melons, 7 leeks and 5 apricots. Fruit costs $3 a piece and anything else $2. How many dollars did the stall take?
  reasoning: |-
    Let's think step by step.
    Melons and apricots are fruit, so 4 + 5 = 9 pieces cost $3 each, which is 9 * 3 = 27 dollars.
    Leeks are not fruit, so they bring 7 * 2 = 14 dollars.
    Together that is 27 + 14 = 41. So the answer is 41.
  answer: "41"
  program: |-
    sold = {"melon": 4, "leek": 7, "apricot": 5}
    dollars = 0
    for item, count in sold.items():
        fruit = is_fruit(item, ret_type=bool)
        dollars += count * (3 if fruit else 2)
    answer = dollars
  simulated: [true, false, true]
- question: |-
    Which of these happened first?
    Options:
    (A) The first crewed Moon landing
    (B) The sinking of the Titanic
    (C) The fall of the Berlin Wall
  reasoning: |-
    Let's think step by step.
    People first landed on the Moon in 1969, the Titanic sank in 1912, and the Berlin Wall fell in 1989.
    The earliest of these years is 1912, which is option (B). So the answer is (B).
  answer: (B)
  program: |-
    options = {"(A)": "first crewed Moon landing", "(B)": "sinking of the Titanic", "(C)": "fall of the Berlin Wall"}
    years = {}
    for letter, event in options.items():
        year = year_of_event(event, ret_type=int)
        years[letter] = year
    answer = min(years, key=years.get)
  simulated: [1969, 1912, 1989]
- question: Does the name of the capital of Canada have more than seven letters?
  reasoning: |-
    Let's think step by step.
    The capital of Canada is Ottawa. Its letters are O, t, t, a, w, a, which makes 6.
    6 is not more than 7. So the answer is No.
  answer: "No"
  program: |-
    capital = capital_of("Canada", ret_type=str)
    letters = len(capital)
    answer = "Yes" if letters > 7 else "No"
  simulated: [Ottawa]
