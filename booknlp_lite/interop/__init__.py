"""Other tools: BookNLP's files, read (`importer`) and written (`writer`), and the spaCy component."""
