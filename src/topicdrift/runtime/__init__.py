"""Tasks on threads or a cluster, seeds, compilation, progress and errors."""
