"""The HTTP edge: parse, authorise, call a flow, render."""
