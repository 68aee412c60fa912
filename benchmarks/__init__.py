"""Problems and their graders. Each is reached only through its `_target_` in conf/bench/."""
