"""The parts of the pipeline: retriever, drafter, translator, judge and optimizer."""
