"""Values: their spellings, and the grammars of the slot types."""
