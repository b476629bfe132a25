# kedro run --env chicago_heat
# The weather of July 1995. The study `chicago` takes its local warming from here.
study:
  kind: extremes
  title: Chicago's heat wave of July 1995
  hazard: heat
  region: ENA
  source: NOAA's GHCN-Daily, as Lai and Dzombak of Carnegie Mellon University joined it.
  licence: NOAA's records are in the public domain.
  table: data/raw/chicago_summers.csv.gz
  time: date
  variable: {column: tmean, units: degF}
  index: {days: 3, months: [5, 6, 7, 8, 9]}
  moves: [1926-01-01, 1942-07-01, 1980-01-17]   # to the university, to Midway, to O'Hare
  event: {year: 1995}
  worlds:
    preindustrial: {}
