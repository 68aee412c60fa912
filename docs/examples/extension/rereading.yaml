question: |-
  Q: {{ problem.statement }}
  {% for _ in range(readings - 1) %}
  Once more: {{ problem.statement }}
  {% endfor %}
  End with "So the answer is" and the answer.
  A:
