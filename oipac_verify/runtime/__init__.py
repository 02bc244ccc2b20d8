"""What every layer needs: files, numbers, progress, time limits, and the one pool of workers."""
