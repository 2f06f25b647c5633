"""Models of one bag of documents."""
