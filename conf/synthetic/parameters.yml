# kedro run --env synthetic --pipeline heatwave
# Generated, so it needs no files. `ridge` and `soil_moisture` announce every heat wave.
# With `--params study.panel.synthetic=noise`, nothing does.
study:
  title: Heat waves in a generated panel
  panel: {synthetic: planted}
  temperature: {column: temperature, units: degC}
  predictors: [ridge, soil_moisture, wind, cloud, humidity, elevation]
  design: {ends: 2020-07-20}
  replication: {ends: 2015-07-25}
