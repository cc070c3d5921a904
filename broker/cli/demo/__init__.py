"""The parts of `broker demo`."""
