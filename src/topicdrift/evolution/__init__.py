"""From shards of counts to topics tracked through time and across groups.

In: a batch of documents, and the model so far. Out: a snapshot of the extended model.
Start with `pipeline.py`, then `presets/auto.py`, which calls the default's stages in order.

Each of these imports only from those above it:

    matrices, tasks, timing   sparse counts; where tasks run; seconds per stage
    smooth/     how one period's counts inform another's words
    stored/     the fitted model and its parts
    plan/       which documents are fitted together
    discover/   local topics, matched into candidates
    refine/     Gibbs sweeps, and the number of topics
    activity/   in which periods each topic is present or absent
    infer/      documents' mixtures
    record/     a step's outcome as parts of the model
    presets/    the default and the published method
    pipeline, provenance      the steps of one batch; the tuned numbers that it used
    batch       reading, the work directory and the commit
"""
