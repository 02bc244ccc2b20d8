"""One module for each kind of certificate or result, which builds the blocks that show it."""
