study:
  title: Heat deaths in Italy's summer of 2022
  hazard: heat
  table: data/raw/italy_weekly.csv.gz
  source: >-
    Weekly deaths from Eurostat and temperatures from ERA5-Land (Copernicus Climate Change Service),
    as compiled by Ballester et al. (2023), doi:10.1038/s41591-023-02419-z.
  licence: Eurostat and Copernicus allow reuse with credit. The compilation is under the GPL 3.
  row: week in a province
  time: {year: year, week: woy}
  outcome: {column: mort, kind: count, units: deaths}
  weather:
    temperature: {column: temp, units: degC}
  daily: {by: location}      # 103 provinces, whose curves are pooled
  fit: {until: 2020-01-13}   # the pandemic would distort the curves
  episodes:
    summer_2022: {from: 2022-05-30, to: 2022-09-04, title: the summer of 2022}

  region: MED   # the Mediterranean, for the built-in warming
  worlds:
    preindustrial: {}   # each week loses the human-induced warming of its own year and month
