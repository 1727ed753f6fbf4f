"""How English sounds."""
