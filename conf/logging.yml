# Quiet: a run shows progress bars and its findings. Set the levels to INFO to see every step.
version: 1
disable_existing_loggers: false
handlers:
  console:
    class: logging.StreamHandler
loggers:
  kedro:
    level: ERROR
  kedro.pipeline.node:
    level: CRITICAL   # it would repeat each error
  kedro_viz.api.rest.responses.run_events:
    level: ERROR   # it would ask for the record of a study that has not run
  mlflow:
    level: WARNING
root:
  handlers: [console]
  level: WARNING
