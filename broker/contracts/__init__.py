"""What was bought or sold, and its life until it ends."""
