"""From count shards to topics tracked through time and across groups."""
