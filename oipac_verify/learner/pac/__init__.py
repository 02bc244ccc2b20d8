"""The learner of Theorem 1: a leave-one-out rule, the suffix average (14), and a threshold."""
