# Your own questions or coding tasks, from CSV, Excel, JSON Lines, JSON or Parquet (bench.path=FILE)
_target_: harness.benchmarks.file.File
tasks: null  # all, or a list of values of the task column
path: null
instruction: ""  # describes the task, ahead of every problem
answer_format: auto  # or choice, number, boolean, text
decimal_mark: auto  # point or comma; auto stops at an answer that could be either
encoding: null  # of a CSV file that is not Unicode, such as cp1252
quoting: auto  # csv, or none if quotation marks are part of the text; auto tells them apart in a TSV file
sheet: null  # of a workbook that has several tables
options: null  # the columns that hold the options, such as [A,B,C], or the one that lists them; [] for none
option_separator: null  # between options in one cell, such as "|"
answer_is: auto  # an option's letter or text, or index0 or index1; auto stops at an answer that could be several
answer_lists: auto  # any (each item is accepted) or whole (the list is the answer); auto stops if in doubt
answer_separator: null  # between accepted answers in one cell, such as "|"
columns:  # what your file calls each column
  id: id  # optional; otherwise rows count from 0
  task: task  # optional; groups the rows of the table
  context: context  # optional; a long input that the question asks about
  question: question
  answer: answer
  prompt: prompt  # coding tasks have this and tests, in place of question and answer
  tests: tests  # shown to the method, and scored
  hidden_tests: hidden_tests  # optional; only scored
  entry_point: entry_point  # optional; otherwise the function that the tests call
  solution: solution  # optional; graded by `score outputs=reference`
