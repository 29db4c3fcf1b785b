"""The books, the quirks, and the questions put to them. No I/O."""
