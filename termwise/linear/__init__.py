"""Linear models with the objective of LIBLINEAR, solved for a whole grid of C at once."""
