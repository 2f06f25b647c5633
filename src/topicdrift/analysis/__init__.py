"""Tables, labels, intervals and quality scores, read from a fitted model."""
