"""The course, the exercises, and a checker short enough to read."""
