"""Everything that touches files or runs programs, and the gate in front of it."""
