# Model-written worked examples. None comes from a competition.
- question: A bag holds 4 green, 3 white and 2 black counters. Three are drawn without replacement. What is the probability that exactly two of them have the same colour?
  reasoning: |-
    Let's think step by step.
    There are $\binom{9}{3} = 84$ ways to draw three counters.
    All three differ in $4 \cdot 3 \cdot 2 = 24$ of them, and all three are alike in $\binom{4}{3} + \binom{3}{3} = 5$.
    That leaves $84 - 24 - 5 = 55$. So the answer is $\boxed{\frac{55}{84}}$.
  answer: 55/84
- question: The line $y = x + 1$ meets the parabola $y = x^2 - 3x - 2$ at two points. Find the distance between them.
  reasoning: |-
    Let's think step by step.
    At those points $x^2 - 4x - 3 = 0$, so $x = 2 \pm \sqrt{7}$, and the two values differ by $2\sqrt{7}$.
    The line has slope 1, so the distance is $\sqrt{2} \cdot 2\sqrt{7} = 2\sqrt{14}$. So the answer is $\boxed{2\sqrt{14}}$.
  answer: 2*sqrt(14)
- question: How many positive integers $n \le 600$ are there for which $n^2 + n$ is divisible by 12?
  reasoning: |-
    Let's think step by step.
    Write $n^2 + n = n(n + 1)$. It is divisible by 4 when $n \equiv 0$ or $3 \pmod 4$, and by 3 when $n \equiv 0$ or $2 \pmod 3$.
    By the Chinese remainder theorem, $2 \cdot 2 = 4$ of the 12 residues work.
    There are $600 / 12 = 50$ full periods, which gives $50 \cdot 4 = 200$. So the answer is $\boxed{200}$.
  answer: "200"
