"""Claims that one method beats another, the fair control of a method, and what the runs say of both."""
