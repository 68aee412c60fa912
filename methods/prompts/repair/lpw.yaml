# Phase one: a plan, verified by hand.
plan: |
  {{ task }}

  ### Request
  Write a numbered plan for this task. Write no code.

plan_opening: &plan |-
  Plan:
  1.

task_and_plan: |
  {{ task }}

  ### Plan
  {{ plan }}

walk: |
  {% include "task_and_plan" %}
  {% if objection %}

  ### Review of an earlier walkthrough
  {{ objection }}
  {% endif %}

  ### Test
  {{ test }}

  ### Request
  Follow the plan by hand on this test's input, giving the values after each step. Write no code.
  Compare the result with what the test expects. End with "Verdict: correct" if they agree, or "Verdict: incorrect".

walk_opening: |-
  Walkthrough:
  1.

walk_conclusion: |
  ### Request
  Did the plan give what the test expects? Reply with only "Verdict: correct" or "Verdict: incorrect".

walk_conclusion_opening: "Verdict:"

revise_plan: |
  {% include "task_and_plan" %}

  ### A test that the plan does not solve
  {{ walkthrough }}

  ### Request
  Write a corrected numbered plan. Write no code.

revise_plan_opening: *plan

recheck: |
  {% include "task_and_plan" %}

  ### Walkthroughs
  {{ walkthroughs }}

  ### Request
  Check each intermediate value in these walkthroughs, and name any that does not follow from the plan.
  End with "Verdict: correct" if all do, or "Verdict: incorrect".

recheck_opening: "Review:"

recheck_conclusion: |
  ### Request
  Do all the values follow from the plan? Reply with only "Verdict: correct" or "Verdict: incorrect".

recheck_conclusion_opening: "Verdict:"

# Phase two: the program, debugged against the walkthroughs.
code: |
  {% include "task_and_plan" %}
  {% if walkthroughs %}

  ### Walkthroughs
  {{ walkthroughs }}
  {% endif %}

  ### Request
  Write the code by this plan. {{ form }}

task_and_program: |
  {{ task }}

  ### Program
  ```python
  {{ program.rstrip() }}
  ```

add_prints: |
  {% include "task_and_program" %}

  ### Request
  After each step of the program, add a print statement that shows the variables it set, with their names. Change nothing else. {{ form }}

explain: |
  {% include "task_and_program" %}

  ### Request
  Explain the program line by line. Say what each line does, whatever it was meant to do. Write no new code.

explain_opening: |-
  Line by line:
  1.

analyse: |
  {% include "task_and_program" %}

  ### Failure
  {{ failure }}
  {% if printed %}

  ### What the program did, from its print statements
  {{ printed }}
  {% endif %}
  {% if walkthrough %}

  ### What it should have done
  {{ walkthrough }}
  {% endif %}

  ### Request
  Find the first place where the program departs from what it should have done. Say why, and how to correct it. Write no code.

analyse_opening: "Analysis:"

refine: |
  {% include "task_and_program" %}

  ### Explanation
  {{ explanation }}

  ### Failure
  {{ failure }}

  ### Analysis
  {{ analysis }}

  ### Request
  Fix the code, and leave out any print statements for debugging. {{ form }}
