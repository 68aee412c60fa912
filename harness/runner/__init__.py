"""From a configuration to a finished run: plan, solve, grade, record."""
