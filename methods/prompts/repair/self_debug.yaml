# Turns of one conversation, which opens with the task and the program.
explain: |
  ### Request
  Explain that code line by line. Say what each line does, whatever it was meant to do. Write no new code.

explain_opening: |-
  Line by line:
  1.

simulate: |
  ### Feedback
  {{ failure }}

  Run the code in your head on that input. Give each line as it runs, with the values that it changes. Write no new code.

simulate_opening: |-
  Trace:
  1.

revise: |
  ### Feedback
  {% if feedback == "simple" %}
  The code is wrong.
  {% elif feedback == "trace" %}
  Your trace should show where the code goes wrong.
  {% else %}
  {{ failure }}
  {% endif %}

  Fix the code. {{ form }}
