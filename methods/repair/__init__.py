"""Methods that mend a program until it passes the visible tests. `loop` is what they share."""
