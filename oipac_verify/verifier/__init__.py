"""The trusted side: decides certificates without any of the code that made them."""
