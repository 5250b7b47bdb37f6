"""Training and evaluation of the GRU that predicts tracks and flags abnormal ones."""
