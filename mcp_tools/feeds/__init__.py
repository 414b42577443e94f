"""Find and read RSS and Atom feeds."""
