"""Read a graph in whatever form the user holds it.

In: a matrix, a networkx graph, a table of edges or a file, and `Options`. Out: an `EdgeList`.

Start with `inputs`, which chooses between `edge_table` and `graph_files`. `documents` adds the
nodes' word counts.
"""
