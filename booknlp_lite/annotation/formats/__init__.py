"""One module to a format. A reader reports each fault to its `File` and goes on, to find the rest."""
