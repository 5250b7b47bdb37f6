"""From reports to records, with no I/O and no clock of its own. `engine.py` ties the parts together."""
