"""Trains and evaluates the improved extreme learning machine that estimates accident severity."""
