# kedro run --env chicago_heat && kedro run --env chicago
# From an emitter, through the weather, to the dead of one heat wave.
study:
  title: Deaths in Chicago's heat wave of July 1995
  hazard: heat
  source: >-
    The National Morbidity, Mortality and Air Pollution Study, as copied in the R package dlnm
    (Gasparrini).
  licence: GPL 2 or later.
  table: data/raw/chicago_deaths.csv
  row: day
  time: date
  outcome: {column: deaths, kind: count}
  weather:
    temperature: {column: temperature, units: degC}
    dew_point: {column: dew_point, units: degC}   # the learners test whether humidity matters
  labels: {dew_point: humidity}
  episodes:
    july_1995: {from: 1995-07-12, to: 1995-07-16}
  worlds:
    preindustrial: {warming: {study: chicago_heat}}
    emitter:
      title: world without an invented emitter
      emitter: {gt_co2: 20, until: 1995}
