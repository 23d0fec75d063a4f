"""Spampinato, Nicotra and Travaglianti recognise faces by their focuses of attention."""
