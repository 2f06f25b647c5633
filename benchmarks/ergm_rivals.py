"""Run R's ergm and the Rust package ergmx, each in a process of its own, on one thread."""

import io
import os
import subprocess
from pathlib import Path

import polars as pl

_ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "RAYON_NUM_THREADS"), "1")
_R_EXPORT = """
suppressMessages(library(ergm))
arguments <- commandArgs(TRUE)
data(florentine, sampson, kapferer, ecoli, faux.mesa.high, faux.desert.high)
for (name in arguments[-1]) {
  graph <- get(name)
  ends <- as.edgelist(graph)
  type <- if (is.directed(graph)) "Directed" else "Undirected"
  edges <- data.frame(source = ends[, 1], target = ends[, 2], type = type)
  nodes <- data.frame(id = seq_len(network.size(graph)))
  for (key in setdiff(list.vertex.attributes(graph), "na")) nodes[[key]] <- graph %v% key
  write.csv(edges, file.path(arguments[1], paste0(name, ".edges.csv")), row.names = FALSE)
  write.csv(nodes, file.path(arguments[1], paste0(name, ".nodes.csv")), row.names = FALSE)
}
cat(as.character(packageVersion("ergm")))
"""
# Both rivals take the edges, the nodes, the terms and the seeds, and print the same table.
# A first, small fit is not timed, as it loads their code.
_R_FIT = """
suppressMessages(library(ergm))
arguments <- commandArgs(TRUE)
edges <- read.csv(arguments[1])
nodes <- read.csv(arguments[2])
graph <- network.initialize(nrow(nodes), directed = edges$type[1] == "Directed")
graph <- add.edges(graph, edges$source, edges$target)
for (key in names(nodes)) graph %v% key <- nodes[[key]]
invisible(suppressMessages(ergm(graph ~ edges)))
model <- as.formula(paste("graph ~", arguments[3]))
rows <- lapply(as.integer(arguments[-(1:3)]), function(seed) {
  set.seed(seed)
  time <- system.time(fit <- suppressMessages(ergm(model, eval.loglik = FALSE)))
  data.frame(
    seed = seed, seconds = time[[1]] + time[[2]], estimate = coef(fit),
    error = sqrt(diag(vcov(fit))), mc_error = sqrt(diag(vcov(fit, sources = "estimation"))),
    observed = summary(model)
  )
})
write.csv(do.call(rbind, rows), row.names = FALSE)
"""
_ERGMX_FIT = """
import csv, sys, time
import ergmx, networkx
edges, nodes = (list(csv.DictReader(open(name))) for name in sys.argv[1:3])
graph = networkx.DiGraph() if edges[0]["type"] == "Directed" else networkx.Graph()
graph.add_nodes_from((row.pop("id"), row) for row in nodes)
graph.add_edges_from((row["source"], row["target"]) for row in edges)
ergmx.ergm(graph, "edges")
print("seed,seconds,estimate,error")
for seed in map(int, sys.argv[4:]):
    start = time.process_time()
    fit = ergmx.ergm(graph, sys.argv[3], seed=seed, eval_loglik=False)
    seconds = time.process_time() - start
    for name in fit.names:
        print(seed, seconds, fit.coef[name], fit.stderr[name], sep=",")
"""


def export(rscript, folder, names):
    """Write these data sets of R's ergm as tables, and return its version."""
    return _run([rscript, "-e", _R_EXPORT, folder, *names])


def files(folder, name):
    return [Path(folder) / f"{name}.{kind}.csv" for kind in ("edges", "nodes")]


def fit_r(rscript, tables, terms, seeds):
    """A row for each seed and coefficient. The log-likelihood is not computed."""
    return _table(_run([rscript, "-e", _R_FIT, *tables, terms, *seeds]))


def fit_ergmx(python, tables, terms, seeds):
    return _table(_run([python, "-c", _ERGMX_FIT, *tables, terms, *seeds]))


def ergmx_version(python):
    return _run([python, "-c", "import ergmx; print(ergmx.__version__, end='')"])


def _table(text):
    return pl.read_csv(io.StringIO(text), infer_schema_length=None)


def _run(command):
    done = subprocess.run(
        list(map(str, command)), capture_output=True, text=True, env=os.environ | _ONE_THREAD
    )
    if done.returncode:
        raise SystemExit(f"{command[0]} failed:\n{done.stderr}")
    return done.stdout
