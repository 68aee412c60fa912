# Turns of one conversation, which opens with the task and the program.
judge: |
  ### Feedback
  {{ failure }}

  This is how it ran, block by block.
  {% for block in blocks %}
  {% if loop.index0 == gap %}

  (Blocks from the middle of the run are left out.)
  {% endif %}

  [Block {{ loop.index }}{{ "" if block.function == "<module>" else ", in " ~ block.function }}]
  # before: {{ block.before or "no variables" }}
  {{ block.source }}
  # after: {{ "not recorded" if block.after is none else block.after or "no variables" }}
  {% if block.returned %}
  # returned: {{ block.returned }}
  {% elif block.raised %}
  # raised: {{ block.raised }}
  {% endif %}
  {% endfor %}

  Does each block do what the task needs? Write one line for each block: its number, the word "correct" or "incorrect", and the reason.

judge_opening: "Block 1:"

regenerate: |
  ### Request
  {% if faulty %}
  You found a fault in block {{ faulty | join(" and block ") }}.
  {% endif %}
  Fix the code so that it passes the test. {{ form }}

regenerate_untraced: |
  ### Feedback
  {{ failure }}

  Fix the code so that it passes the test. {{ form }}
