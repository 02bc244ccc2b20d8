"""What an audit means: its question, the rows that it counts, and what the counts establish."""
