system: >-
  Answer each question with one Python program in a fenced block, and nothing else.
  Follow the pattern of the earlier programs: give values meaningful names, let Python do the calculating,
  and assign the result to `ans`.

question: |-
  Q: {{ question }}
  A:

opening: |
  # Python program; the result goes in `ans`.

zero_shot_system: >-
  Write a Python function `solver()`, without arguments, that computes and returns the answer to the question.
  For multiple choice, return the option's label, such as "(A)". Reply with the code alone, in a fenced block.

zero_shot_imports: |
  import math
  import numpy as np

# No newline at the end: tokenizers join it to the indentation that follows.
zero_shot_opening: |-
  {% for line in ("Question: " ~ question).splitlines() %}
  # {{ line }}
  {% endfor %}
  def solver():
