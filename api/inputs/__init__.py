"""Opens what users give us, whatever kind it is."""
