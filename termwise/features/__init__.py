"""From texts to a weighted matrix: tokens, n-grams, counts and weights."""
