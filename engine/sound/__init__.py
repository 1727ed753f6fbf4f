"""How words sound: pronunciation, rhyme and meter."""
