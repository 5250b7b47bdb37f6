"""The plugin host: finding plugins, loading those that are enabled, and containing their faults."""
