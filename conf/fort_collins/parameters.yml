# kedro run --env fort_collins
# One station's daily readings. docs/tutorials/extremes.md walks through this study.
study:
  kind: extremes
  title: The Fort Collins flood of July 1997
  hazard: precipitation
  region: WNA
  source: >-
    The US National Weather Service's cooperative station in Fort Collins, Colorado, 1900-1999, as
    copied in the R package extRemes (Gilleland and Katz), which credits the Colorado Climate Center.
  licence: NOAA publishes such stations' records in the public domain.
  table: data/raw/fort_collins.csv
  time: date
  variable: {column: precipitation_in, units: inches, label: rainfall}
  index: {days: 2, take: max, months: [4, 5, 6, 7, 8, 9]}
  event: {year: 1997}
  worlds:
    preindustrial: {}
