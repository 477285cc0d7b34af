"""Ranking terms, so that the first n are the best n to keep."""
