"""Setting Forepeak up as a systemd service, and taking that back."""
