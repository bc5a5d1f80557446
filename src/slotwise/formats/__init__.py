"""Reading and writing dialogues: one module for each format."""
