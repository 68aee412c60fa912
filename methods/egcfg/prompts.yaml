asking: |
  {{ task }}

  {% if kind == "stdio" %}
  Put the whole program in a function `solve()` that takes no arguments. It will be called for you.
  {% endif %}

plain: &plain |
  {% include "asking" %}
  Reply with the code alone, in one fenced Python block.

examples: *plain

long: |
  {% include "asking" %}
  Write the code out at length: one small operation on each line, with its result in a named variable. Use no comprehensions and no lambdas.
  Reply with the code alone, in one fenced Python block.

# Follows the instruction. Its fixed words come first, so that the cache keeps them from line to line.
signal: |
  Below are tentative drafts of the answer and what happened when each was run ("->" gives the variables afterwards). They may be unfinished or wrong. Use what the runs show to write correct code.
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
