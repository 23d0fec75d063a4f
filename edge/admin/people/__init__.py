"""Looking people up, and changing their access, cards and faces."""
