# The study of Chou, Zeger and Huynh (2025), arXiv:2511.19039. It has been run only on a generated
# table with the real one's columns: docs/explanation/alberta.md#the-california-study lists what to check on the real file.
study:
  title: Extreme daily wildfire growth in California
  hazard: wildfire
  table: data/raw/Fire_03_20.csv
  source: Hanley (2022), https://doi.org/10.5281/zenodo.7569337
  row: day of a fire
  time: Date
  dates: month_first   # 9/9/20
  cluster: Fire_ID     # the days of one fire are not independent
  event: {column: Int_perim_24, at_least: 10000, units: acres, label: a day of extreme growth}
  coordinates: {latitude: Ignition_lat, longitude: Ignition_lon}
  weather:
    temperature: {column: T2, units: K}
    relative_humidity: {column: mean_RH, units: percent}
    fuel_moisture:
      - {column: mean_wtd_moisture_100hr, units: fraction}
      - {column: mean_wtd_moisture_1000hr, units: fraction}
  derived:
    aspect_direction: {compass: ASPECT}
  predictors: [T2, vpd, mean_wtd_moisture_100hr, mean_wtd_moisture_1000hr, PREC_ACC_NC, WS,
               LU_INDEX, aspect_direction, SLOPE, HGT, VEGFRA]
  categorical: [LU_INDEX]
  merge:
    # WRF's MODIS land-use classes. Any other class (crops, towns, barren land) counts as a gap.
    LU_INDEX: {1: forest, 2: forest, 3: forest, 4: forest, 5: forest, 6: shrub, 7: shrub,
               8: savanna and grassland, 9: savanna and grassland, 10: savanna and grassland,
               "*": null}
  held_fixed: [PREC_ACC_NC, WS, LU_INDEX, ASPECT, SLOPE, HGT, VEGFRA]   # as in the paper
  labels:
    Int_perim_24: growth in 24 hours
    T2: temperature
    mean_RH: relative humidity
    vpd: dryness of the air
    mean_wtd_moisture_100hr: moisture of 100-hour fuels
    mean_wtd_moisture_1000hr: moisture of 1,000-hour fuels
    PREC_ACC_NC: precipitation
    WS: wind speed
    LU_INDEX: land cover
    aspect_direction: direction of the slope
    SLOPE: slope
    HGT: elevation
    VEGFRA: share of vegetation

  region: WNA   # western North America, for the built-in warming
  worlds:
    preindustrial: {}
    # Warming in K from 2003-2020, January to December. `range` is the models' 5th and 95th
    # percentile of April-September warming, as a multiple of their mean.
    ssp585_2090:
      title: SSP5-8.5 (2081-2100)
      warming: [4.71, 4.48, 4.24, 4.03, 4.47, 5.32, 5.81, 5.89, 5.96, 5.61, 4.83, 4.68]
      range: [0.59, 1.40]
      source: The mean of 33 CMIP6 models over land in the IPCC region WNA (Iturbide et al. 2022)
