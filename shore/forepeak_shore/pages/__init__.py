"""The pages for fleet managers."""
