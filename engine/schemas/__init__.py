"""What crosses the wire, a module a feature. Light to import: the bot shares it."""
