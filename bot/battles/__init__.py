"""Matches and tournaments in Discord. Their commands are in `commands`."""
