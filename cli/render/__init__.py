"""Results as tables, JSON or CSV."""
