# What all repair methods say. Their own templates also get `task`, `kind` and `form`.
form: |-
  Reply with {{ "only the missing lines" if kind == "snippet" else "the whole program" }}, in one fenced Python block.

ask_again: |
  {{ task }}

  Your last reply held no code. {% include "form" %}

test: |-
  {% if kind == "stdio" %}
  Input:
  {{ stdin }}
  Expected output:
  {{ expected }}
  {%- else %}
  {{ source }}
  {%- endif %}

failure: |-
  {% if kind == "snippet" %}
  The code fails on the example input.
  {%- else %}
  The code fails this test:
  {{ test }}
  {%- endif %}
  {%- if kind == "stdio" %}

  Actual output:
  {{ actual or "(nothing)" }}
  {%- elif actual %}

  It returned: {{ actual }}
  {%- endif %}
  {%- if error %}

  Error: {{ error }}
  {%- endif %}
