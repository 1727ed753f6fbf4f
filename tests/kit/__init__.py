"""What tests of the bot and the database share. `kit.fixtures` holds the fixtures."""
