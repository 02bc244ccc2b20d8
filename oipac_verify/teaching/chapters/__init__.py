"""The course, in order. Each module has `chapters(shelf)`, which runs what it reports."""
