"""Videos in: what a file holds, and its picture and sound on the clock that a player shows."""
