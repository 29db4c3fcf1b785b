"""What the configuration entitles each queue to, on a cluster of a given size."""
