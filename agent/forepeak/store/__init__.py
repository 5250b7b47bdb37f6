"""What is kept in the state folder: the log with its outbox, learned state, and the record of raw input."""
