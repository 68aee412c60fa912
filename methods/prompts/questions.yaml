system_direct: |-
  Give only the answer to each question, with no explanation.{% if shots %} Follow the form of the earlier answers.{% endif %}

system_cot: |-
  Work through each question step by step, and close with the sentence "{{ cue }} X."{% if shots %} Follow the form of the earlier answers.{% endif %}

question: |-
  {% if instruction %}
  {{ instruction }}

  {% endif %}
  {% if context %}
  {{ context }}

  {% endif %}
  Q: {{ question }}
  A:

cue: Let's think step by step.
