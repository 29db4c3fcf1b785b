"""The reader of ResourceManager logs: `scanner` finds messages, and `reader` makes events."""
