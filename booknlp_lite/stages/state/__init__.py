"""What the book stages know of a book, and hand on to each other."""
