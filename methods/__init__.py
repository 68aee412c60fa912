"""Ways of solving a problem. Each is reached only through its `_target_` in conf/method/."""
