"""Trains and evaluates the compact KNN that estimates tonnage."""
