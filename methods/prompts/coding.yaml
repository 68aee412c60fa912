# The task as every coding method states it.
task: |-
  {% if problem.context %}
  {{ problem.context }}

  {% endif %}
  {% if problem.kind == "snippet" %}
  {{ problem.statement.strip() }}

  Write only the Python lines that are missing at the end. The code shown has already run.
  {%- elif problem.kind == "stdio" %}
  Write a Python program that reads standard input and prints the answer.

  {{ problem.statement.strip() }}
  {%- for case in problem.visible_tests if case.stdin.strip() not in problem.statement %}


  Input:
  {{ case.stdin.strip() }}
  Output:
  {{ case.expected.strip() }}
  {%- endfor %}
  {%- elif problem.starter.strip() == problem.statement.strip() %}
  Complete this Python function.

  ```python
  {{ problem.starter.strip() }}
  ```
  {%- else %}
  Write Python code for this task.

  {{ problem.statement.strip() }}
  {%- if problem.starter %}


  Start from this code:
  ```python
  {{ problem.starter.strip() }}
  ```
  {%- elif problem.entry_point %}


  The function must be named `{{ problem.entry_point }}`.
  {%- endif %}
  {%- endif %}
  {%- if tests %}


  It must pass these tests:
  ```python
  {{ tests | join("\n") }}
  ```
  {%- endif %}

direct: |
  {% include "task" %}


  Reply with the code alone, in one fenced Python block.

cot: |
  {% include "task" %}


  First write a short numbered plan. Then give the code in one fenced Python block.

cot_opening: |-
  Plan:
  1.
