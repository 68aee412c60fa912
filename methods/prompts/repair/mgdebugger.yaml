task_and_program: |
  {{ task }}

  ### Program
  ```python
  {{ program.rstrip() }}
  ```

decompose: |
  {% include "task_and_program" %}

  ### Request
  Rewrite the program as a tree of small functions, each at the top level and each with one job.
  {% if root %}
  `{{ root }}` keeps its name and arguments, and calls the others.
  {% elif kind == "stdio" %}
  Only the main code reads input and prints; the other functions take arguments and return values.
  {% endif %}
  {{ form }}

derive_tests: |
  {% include "task_and_program" %}

  ### Request
  The program has a fault. For the task's tests, work out what `{{ name }}` is called with, and what it should return if the task is to be solved.
  Write that as at most {{ most }} assert statements that call `{{ name }}`, one to a line, in one fenced Python block.

derive_tests_opening: |-
  ```python
  assert {{ name }}(

mend: |
  {% include "task_and_program" %}

  ### Failure
  {{ failure }}

  ### Request
  Run {{ "`" ~ name ~ "`" if name else "the program" }} in your head on that test, line by line, giving the values of the variables. Say which line is at fault.
  {% if name %}
  Then give the corrected function `{{ name }}`, in one fenced Python block.
  {% else %}
  Then give the whole corrected program, in one fenced Python block.
  {% endif %}

mend_opening: |-
  Trace:
  1.
