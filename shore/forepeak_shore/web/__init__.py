"""The HTTP side: who may call, the receiver for ships, and the API for readers."""
