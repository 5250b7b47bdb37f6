"""The way ashore: an outbox that is sent by priority, within a budget, until the shore confirms each batch."""
