"""One module for each command. Their docstrings are the help."""
