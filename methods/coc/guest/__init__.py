"""The half of the interpreter that runs inside the sandbox. It uses the standard library only."""
