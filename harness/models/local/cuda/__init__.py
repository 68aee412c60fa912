"""What makes a CUDA device fast, with torch's own kernels alone."""
