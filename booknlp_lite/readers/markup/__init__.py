"""HTML, EPUB and TEI: books whose markup says where paragraphs and chapters are."""
