"""`forepeak demo`: simulated traffic through a pseudo-terminal to the real daemon, display and shore."""
