"""The console's handlers, one module for each noun."""
