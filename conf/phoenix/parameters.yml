# kedro run --env phoenix --pipeline heatwave
# The replication of Berk and Braverman (2024), arXiv:2409.18305, with its three predictors frozen.
study:
  title: The Phoenix heat wave of July 2023
  source: >-
    NASA's AIRS3STD version 7.0 (doi:10.5067/UO3Q64CTTS1U), with a free Earthdata login. The daily
    granules of 17 June to 4 July in 2021, 2022 and 2023 belong in data/raw/airs/; more days and
    years add the placebo and the test on unseen years. docs/how-to/heat-waves.md lists the days.
  panel:
    airs: data/raw/airs
    box: {south: 30, north: 37, west: -116, east: -107}   # the paper gives only its size, 63 cells
  temperature: {column: SurfAirTemp_A, units: K}
  predictors: [TropHeight_A, Temperature_A_300, H2O_MMR_A_300]
  design:
    ends: 2023-07-04
    faux:
      july_2022: {years: -1}
      july_2021: {years: -2}
  select: [TropHeight_A, Temperature_A_300, H2O_MMR_A_300]
  season: [6, 7, 8]
