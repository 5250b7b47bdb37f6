"""From bytes to checked reports: lines, sentences, fragments, then AIS and GNSS fields."""
