"""The events: frozen structs, named in the past tense."""
