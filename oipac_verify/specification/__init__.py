"""The definitions that leave a run no free choice: the split, and the two leave-one-out rules.

Like the classes, they are trusted, and the learner and the verifier both follow them. A stored run
means what they say, so none may change within a format version.
"""
