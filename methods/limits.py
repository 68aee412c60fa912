"""What methods have in common by default, so that a comparison measures the methods and not their limits."""

REPLY_TOKENS = 1024
"""Of a reply that holds an answer or a program. Thinking has the model's own allowance."""
