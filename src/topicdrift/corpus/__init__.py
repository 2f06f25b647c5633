"""Files and tables to periods, tokens, a vocabulary and sparse count shards."""
