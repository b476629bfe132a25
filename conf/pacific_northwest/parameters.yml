# kedro run --env pacific_northwest --pipeline heatwave
# The first case of Berk and Braverman (2024), arXiv:2409.18305.
study:
  title: The Pacific Northwest heat wave of June 2021
  source: >-
    NASA's AIRS3STD version 7.0 (doi:10.5067/UO3Q64CTTS1U), with a free Earthdata login. The daily
    granules of 2021-06-09 to 2021-07-30 belong in data/raw/airs/; other summers add the placebo
    and the test on unseen years. docs/how-to/heat-waves.md lists the days.
  panel:
    airs: data/raw/airs
    box: {south: 41, north: 53, west: -126, east: -114}   # the paper gives only its size, 12 x 12
  temperature: {column: SurfAirTemp_A, units: K}          # _A is the day pass, _D the night pass
  # The paper's Table 2. Its levels 4 to 12 are 700 to 100 hPa.
  predictors: [Topography, LandSeaMask, TropHeight_A,
               Temperature_A_700, Temperature_A_600, Temperature_A_500, Temperature_A_400,
               Temperature_A_300, Temperature_A_250, Temperature_A_200, Temperature_A_150,
               Temperature_A_100, H2O_MMR_A_700, H2O_MMR_A_600, H2O_MMR_A_500, H2O_MMR_A_400,
               H2O_MMR_A_300, H2O_MMR_A_250, H2O_MMR_A_200, H2O_MMR_A_150, H2O_MMR_A_100]
  design:
    ends: 2021-06-30
    faux:
      days_before: {days: -4}
      month_after: {days: 30}
  select: [TropHeight_A, Temperature_A_300, H2O_MMR_A_300]   # the paper's choice
  season: [6, 7, 8]
