"""The API, through which other systems on the local network manage people and the door."""
