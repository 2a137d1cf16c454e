"""The simulator's commands. They import numpy only once they run, so that --help is quick."""
