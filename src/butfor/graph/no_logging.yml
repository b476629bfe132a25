# Changes nothing.
version: 1
incremental: true
