"""Writing files: atomically, as tables, and under safe names."""
