"""A discovery asks peers what they offer, ranks the matches and explains the misses. It holds nothing."""
