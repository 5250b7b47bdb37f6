"""The contract between the host and its plugins. Import these names from `forepeak`."""
