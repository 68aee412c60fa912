recall: |
  {{ task }}

  ### Request
  Do not solve this task yet. Recall {{ count }} other problems that are like it. Start each with its number, as in "Problem 1:", and give its statement, Python code that solves it, and the plan behind that code.
  After them write "Tutorial:", name the algorithm that suits the task above, and teach it in general terms, without code.

recall_opening: "Problem 1:"

task_and_tutorial: |
  {{ task }}
  {% if tutorial %}

  ### Tutorial
  {{ tutorial }}
  {% endif %}

plan: |
  {% include "task_and_tutorial" %}
  {% if example %}

  ### A similar problem, solved
  {{ example }}
  {% endif %}

  ### Request
  Write a numbered plan for the task at the top. Write no code.

plan_opening: &plan |-
  Plan:
  1.

rate: |
  {{ task }}

  ### Plan
  {{ plan }}

  ### Request
  Say briefly whether this plan solves the task. End with "Confidence:" and a whole number from 0 (surely not) to 100 (surely).

rate_opening: "Assessment:"

rate_conclusion: |
  ### Request
  How sure are you that the plan solves the task? Reply with only "Confidence:" and a whole number from 0 to 100.

rate_conclusion_opening: "Confidence:"

code: |
  {% include "task_and_tutorial" %}

  ### Plan
  {{ plan }}

  ### Request
  Write the code by this plan. {{ form }}

debug: |
  {% include "task_and_tutorial" %}

  ### Plan
  {{ plan }}

  ### Program
  ```python
  {{ program.rstrip() }}
  ```

  ### Failure
  {{ failure }}

  ### Request
  First write a corrected numbered plan. Then give {{ "only the missing lines" if kind == "snippet" else "the whole program" }}, corrected, in one fenced Python block.

debug_opening: *plan
