# AIME 2024 to 2026: 30 problems a year; average several samples with samples=K
_target_: harness.benchmarks.maths.Aime
tasks: null  # all three years, or a list such as [2025]
reply_tokens: 8192  # every method's limit on a reply
data_dir: ${data_dir}
