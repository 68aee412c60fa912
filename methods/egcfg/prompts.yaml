asking: |
  {{ task }}

  {% if kind == "stdio" %}
  Put the whole program in a function `solve()` that takes no arguments. It will be called for you.
  {% endif %}

answering: |
  {% if prose %}
  Give the code in one fenced Python block.
  {% else %}
  Reply with the code alone, in one fenced Python block.
  {% endif %}

plain: &plain |
  {% include "asking" %}
  {% include "answering" %}

examples: *plain

long: |
  {% include "asking" %}
  Write the code out at length: one small operation on each line, with its result in a named variable. Use no comprehensions and no lambdas.
  {% include "answering" %}

# Follows the instruction. Its fixed words come first, so that the cache keeps them from line to line.
signal: |
  Here are some drafts, and what happened when they were run. They may be unfinished or wrong.
  {% for candidate in candidates %}

  Draft {{ loop.index }}:
  ```python
  {{ candidate.code }}
  ```
  {% for run in candidate.traces %}
  Run on {{ run.invocation }}:
  {{ run.trace }}
  {% endfor %}
  {% endfor %}

  {% if right %}
  Draft {{ right }} passes every test. Now write the solution, exactly as in Draft {{ right }}, in one fenced Python block.
  {% else %}
  Now write the correct and complete solution, in one fenced Python block.
  {% endif %}
