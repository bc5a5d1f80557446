"""Labels that nobody has to type: from an LLM's logged tool calls, or from an LLM."""
