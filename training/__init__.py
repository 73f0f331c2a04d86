"""The recipes that rebuild the shipped models, and the command that scores them."""
