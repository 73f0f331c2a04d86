"""What a book is: the document that goes in and the tables that come out."""
