# The wording of each task. The exemplars are model-written.
arithmetic:
  instruction: Work out the value of an arithmetic expression.
  question: What is {expression}?
  answer_format: number
  exemplars:
    - question: What is (4 - -7) * 3 + -8?
      reasoning: |-
        Let's think step by step.
        The bracket comes first: 4 - -7 = 4 + 7 = 11.
        Then the product: 11 * 3 = 33.
        Then the sum: 33 + -8 = 25. So the answer is 25.
      answer: "25"
    - question: What is -6 * 5 - (2 + 9 * -3) + 1?
      reasoning: |-
        Let's think step by step.
        In the bracket, 9 * -3 = -27 and 2 + -27 = -25.
        The product outside is -6 * 5 = -30.
        From the left, -30 - -25 = -5 and -5 + 1 = -4. So the answer is -4.
      answer: "-4"
    - question: What is (8 + -2 * 7) * (-3 - (5 - 1))?
      reasoning: |-
        Let's think step by step.
        In the first bracket, -2 * 7 = -14 and 8 + -14 = -6.
        In the second, 5 - 1 = 4 and -3 - 4 = -7.
        Their product is -6 * -7 = 42. So the answer is 42.
      answer: "42"

boolean_expressions:
  instruction: Work out the value of a Boolean expression.
  question: "Is this expression True or False? {expression}"
  answer_format: boolean
  exemplars:
    - question: Is this expression True or False? not ( True and False ) and not False
      reasoning: |-
        Let's think step by step.
        In the bracket, True and False is False, so the left side is not False, which is True.
        The right side is not False, which is True.
        True and True is True. So the answer is True.
      answer: "True"
    - question: Is this expression True or False? ( not True or False ) or not ( False or True )
      reasoning: |-
        Let's think step by step.
        In the first bracket, not True is False, and False or False is False.
        In the second, False or True is True, so the right side is not True, which is False.
        False or False is False. So the answer is False.
      answer: "False"
    - question: Is this expression True or False? ( True or not True ) and not ( not False and ( False or True ) )
      reasoning: |-
        Let's think step by step.
        In the first bracket, not True is False, and True or False is True.
        In the second, not False is True and False or True is True, so it holds True and True, which is True.
        The right side is then not True, which is False.
        True and False is False. So the answer is False.
      answer: "False"

word_sorting:
  instruction: Put words in alphabetical order, separated by spaces.
  question: "Put these words in alphabetical order: {words}"
  answer_format: text
  exemplars:
    - question: "Put these words in alphabetical order: tundra biscuit mellow"
      reasoning: |-
        Let's think step by step.
        The first letters are t, b and m, and their order is b, m, t.
        That gives biscuit, mellow, tundra. So the answer is biscuit mellow tundra.
      answer: biscuit mellow tundra
    - question: "Put these words in alphabetical order: sprout gable salmon easel wicker"
      reasoning: |-
        Let's think step by step.
        By first letter: easel (e), gable (g), then sprout and salmon (s), then wicker (w).
        The second letter settles the tie: salmon (a) comes before sprout (p). So the answer is easel gable salmon sprout wicker.
      answer: easel gable salmon sprout wicker
    - question: "Put these words in alphabetical order: crumb puddle crane ladle apron pastel"
      reasoning: |-
        Let's think step by step.
        By first letter: apron (a), then crumb and crane (c), then ladle (l), then puddle and pastel (p).
        Crumb and crane differ in the third letter: crane (a) comes before crumb (u).
        Puddle and pastel differ in the second: pastel (a) comes before puddle (u). So the answer is apron crane crumb ladle pastel puddle.
      answer: apron crane crumb ladle pastel puddle

object_counting:
  instruction: Count the objects that belong to a category.
  question: I own {owned}. How many {category} do I own?
  answer_format: number
  exemplars:
    - question: I own two pears, a violin, three figs and an otter. How many fruits do I own?
      reasoning: |-
        Let's think step by step.
        Pears (2) and figs (3) are fruits. A violin and an otter are not.
        2 + 3 = 5. So the answer is 5.
      answer: "5"
    - question: I own a desk, four goats, two onions, a tiger and three frogs. How many animals do I own?
      reasoning: |-
        Let's think step by step.
        Goats (4), the tiger (1) and frogs (3) are animals. A desk and onions are not.
        4 + 1 + 3 = 8. So the answer is 8.
      answer: "8"
    - question: I own five trucks, two harps, a lemon and three chairs. How many musical instruments do I own?
      reasoning: |-
        Let's think step by step.
        Harps (2) are musical instruments. Trucks, a lemon and chairs are not.
        That leaves 2. So the answer is 2.
      answer: "2"

shuffled_objects:
  instruction: Follow objects as people swap them, and choose the option that one person holds at the end.
  question: |-
    At the start, {start}. {swaps} What does {person} have at the end?
    Options:
    {options}
  answer_format: choice
  exemplars:
    - question: |-
        At the start, Ada has the key, Jun has the map, Omar has the bell, Nia has the cup and Ivo has the hat. Ada swaps with Jun. Omar swaps with Nia. Jun swaps with Omar. What does Omar have at the end?
        Options:
        (A) cup
        (B) hat
        (C) map
        (D) key
        (E) bell
      reasoning: |-
        Let's think step by step.
        Ada swaps with Jun: Ada has the map and Jun has the key.
        Omar swaps with Nia: Omar has the cup and Nia has the bell.
        Jun swaps with Omar: Jun has the cup and Omar has the key.
        Omar ends with the key. So the answer is (D).
      answer: (D)
    - question: |-
        At the start, Lena has the rope, Kofi has the pen, Chen has the fan, Dara has the coin and Emil has the mask. Chen swaps with Emil. Lena swaps with Kofi. Emil swaps with Lena. Dara swaps with Lena. What does Dara have at the end?
        Options:
        (A) fan
        (B) rope
        (C) coin
        (D) mask
        (E) pen
      reasoning: |-
        Let's think step by step.
        Chen swaps with Emil: Chen has the mask and Emil has the fan.
        Lena swaps with Kofi: Lena has the pen and Kofi has the rope.
        Emil swaps with Lena: Emil has the pen and Lena has the fan.
        Dara swaps with Lena: Dara has the fan and Lena has the coin.
        Dara ends with the fan. So the answer is (A).
      answer: (A)
    - question: |-
        At the start, Hana has the kite, Boris has the ring, Priya has the comb, Mateo has the lamp and Farah has the scarf. Mateo swaps with Boris. Boris swaps with Hana. Priya swaps with Farah. What does Hana have at the end?
        Options:
        (A) ring
        (B) scarf
        (C) lamp
        (D) comb
        (E) kite
      reasoning: |-
        Let's think step by step.
        Mateo swaps with Boris: Mateo has the ring and Boris has the lamp.
        Boris swaps with Hana: Boris has the kite and Hana has the lamp.
        Priya swaps with Farah: Priya has the scarf and Farah has the comb.
        Hana ends with the lamp. So the answer is (C).
      answer: (C)

navigation:
  instruction: Follow a walk and say whether it ends where it began, with Yes or No.
  question: "{moves} Are you back where you started?"
  answer_format: boolean
  exemplars:
    - question: Never turn. Take 4 steps left. Take 2 steps forward. Take 4 steps right. Take 2 steps backward. Are you back where you started?
      reasoning: |-
        Let's think step by step.
        Start at (0, 0), with x to the right and y forward.
        4 left: (-4, 0). 2 forward: (-4, 2). 4 right: (0, 2). 2 backward: (0, 0).
        The walk ends at the start. So the answer is Yes.
      answer: "Yes"
    - question: Turn right. Take 5 steps. Take 1 step. Turn around. Take 8 steps. Are you back where you started?
      reasoning: |-
        Let's think step by step.
        Start at (0, 0), facing north.
        Turn right to face east. 5 steps: (5, 0). 1 step: (6, 0).
        Turn around to face west. 8 steps: (-2, 0).
        The walk ends away from the start. So the answer is No.
      answer: "No"
    - question: Take 3 steps. Turn left. Take 6 steps. Turn around. Take 6 steps. Turn right. Take 3 steps. Are you back where you started?
      reasoning: |-
        Let's think step by step.
        Start at (0, 0), facing north. 3 steps: (0, 3).
        Turn left to face west. 6 steps: (-6, 3).
        Turn around to face east. 6 steps: (0, 3).
        Turn right to face south. 3 steps: (0, 0).
        The walk ends at the start. So the answer is Yes.
      answer: "Yes"

# `tokens_per_record` is the mean for the SmolLM2 tokenizer, line break included.
needles:
  instruction: The text lists lockers and their passwords, one on each line.
  record: Locker {locker} opens with the password {password}.
  question: What are the passwords of lockers {lockers}? Give the three words in that order, separated by spaces.
  answer_format: text
  tokens_per_record: 17.2

totals:
  instruction: The text is a log of crates received and shipped, with one entry on each line.
  record: The {town} depot {verb} {crates} crates.
  question: Over the whole log, what is the number of crates received minus the number shipped?
  answer_format: number
  tokens_per_record: 11.6

judgements:
  instruction: The text holds product reviews, one on each line.
  question: In how many of the reviews does the writer now think well of the product under review?
  answer_format: number
  tokens_per_record: 17.2
