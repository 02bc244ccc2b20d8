"""What a maker and the verifier must agree on, such as a run's split, its bags and its tie rules.

Like the classes, these definitions are trusted. A stored certificate means what they say, so none
may change within a version of its format.
"""
