system: >-
  Answer each question with one Python function, `solution()`, in a fenced block, and nothing else.
  Its docstring repeats the question, its body works the answer out step by step, and it returns the answer.
  For multiple choice, return the option's label, such as "(A)".

question: |-
  Q: {{ question }}
  A:

# No newline: tokenizers join it to the indentation that follows, so a lone one says that the body is empty.
opening: |-
  def solution():

function: |-
  def solution():
      """{{ docstring | indent(4) }}"""
      {{ body | indent(4) }}
      return answer
