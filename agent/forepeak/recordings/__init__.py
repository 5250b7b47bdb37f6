"""Recordings as streams of timed reports: raw NMEA logs and track tables."""
