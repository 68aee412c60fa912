# Model-written worked examples, three for each kind of problem. None comes from a benchmark.
function:
  - task: Write a function to work out a parking fee. The first hour is free, each further hour costs 3, and the fee never exceeds a cap.
    tests: |
      assert parking_fee(1, 20) == 0
      assert parking_fee(4, 20) == 9
      assert parking_fee(12, 20) == 20
    code: |
      def parking_fee(hours, cap):
          paid_hours = max(hours - 1, 0)
          return min(3 * paid_hours, cap)
  - task: Write a function to abbreviate a title by the capitalised initials of its words that have more than three letters.
    tests: |
      assert abbreviate('bank of england') == 'BE'
      assert abbreviate('the old curiosity shop') == 'CS'
      assert abbreviate('up') == ''
    code: |
      def abbreviate(title):
          initials = ''
          for word in title.split():
              if len(word) > 3:
                  initials += word[0].upper()
          return initials
  - task: Write a function to list the days, counted from 0, on which a stock that starts empty is below zero after that day's change.
    tests: |
      assert short_days([5, -7, 1, 4]) == [1, 2]
      assert short_days([2, -2]) == []
      assert short_days([-1]) == [0]
    code: |
      def short_days(changes):
          stock = 0
          days = []
          for day, change in enumerate(changes):
              stock += change
              if stock < 0:
                  days.append(day)
          return days

stdio:
  - task: A ferry carries k cars at a time. The only line holds n and k. Print how many crossings n cars need.
    cases:
      - {stdin: "7 3\n", expected: "3\n"}
    code: |
      def solve():
          n, k = map(int, input().split())
          print((n + k - 1) // k)
  - task: The first line holds n, and the second the heights of n posts. Print how many posts are taller than all before them.
    cases:
      - {stdin: "5\n2 1 4 4 6\n", expected: "3\n"}
    code: |
      def solve():
          n = int(input())
          tallest = 0
          count = 0
          for height in map(int, input().split()):
              if height > tallest:
                  tallest = height
                  count += 1
          print(count)
  - task: The first line holds t. Each of the next t lines is a lift's moves, U for up and D for down. For each, print YES if the lift ends where it began, and otherwise NO.
    cases:
      - {stdin: "2\nUDDU\nUUD\n", expected: "YES\nNO\n"}
    code: |
      def solve():
          for _ in range(int(input())):
              moves = input().strip()
              if moves.count('U') == moves.count('D'):
                  print('YES')
              else:
                  print('NO')

snippet:
  - task: |
      Problem:
      My sensor writes -1 when it fails. How do I average the other readings?
      A:
      <code>
      import numpy as np
      readings = np.array([4, -1, 8, 6])
      </code>
      result = ... # put solution in this variable
      BEGIN SOLUTION
      <code>
    cases:
      - source: "import numpy as np\nreadings = np.array([4, -1, 8, 6])\n[insert]\nassert result == 6"
    code: |
      valid = readings[readings != -1]
      result = valid.mean()
  - task: |
      Problem:
      I want a list of the shops that sold more than 10 loaves in all.
      A:
      <code>
      import pandas as pd
      df = pd.DataFrame({'shop': ['a', 'b', 'a'], 'loaves': [6, 9, 7]})
      </code>
      result = ... # put solution in this variable
      BEGIN SOLUTION
      <code>
    cases:
      - source: "import pandas as pd\ndf = pd.DataFrame({'shop': ['a', 'b', 'a'], 'loaves': [6, 9, 7]})\n[insert]\nassert result == ['a']"
    code: |
      totals = df.groupby('shop')['loaves'].sum()
      result = totals[totals > 10].index.tolist()
  - task: |
      Problem:
      Each row holds one runner's lap times. How can I get the gap between each runner's slowest and fastest lap?
      A:
      <code>
      import numpy as np
      laps = np.array([[61, 64, 60], [70, 69, 71]])
      </code>
      gaps = ... # put solution in this variable
      BEGIN SOLUTION
      <code>
    cases:
      - source: "import numpy as np\nlaps = np.array([[61, 64, 60], [70, 69, 71]])\n[insert]\nassert list(gaps) == [4, 2]"
    code: |
      gaps = laps.max(axis=1) - laps.min(axis=1)
