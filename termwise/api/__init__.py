"""Loading a model, and scikit-learn estimators, on the same code as the stages."""
