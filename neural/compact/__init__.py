"""The small network whose weights are bundled."""
