"""The fleet's database, on SQLite or PostgreSQL."""
