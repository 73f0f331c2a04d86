"""Who is in the book: names gathered into characters, the narrator, and those only described."""
