"""Our annotations as other Python code wants them: plain objects, spaCy's Doc and labels, BookNLP's files."""
