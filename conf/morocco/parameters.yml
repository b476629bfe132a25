# A reconstruction of Jadouli and El Amrani (2024), arXiv:2411.06202, from public records.
# docs/how-to/forecast.md says where to get them.
# Run: kedro run --env morocco --pipeline forecast
study:
  title: Wildfires in Morocco (a reconstruction)
  hazard: wildfire
  source: >-
    Fire detections from NASA FIRMS, daily weather from www.historique-meteo.net, and borders and
    coastline from Natural Earth.
  licence: >-
    The weather is free to use with credit, and Natural Earth is in the public domain. The terms of
    the fire detections are NASA's, and are not recorded here.
  time: acq_date
  row: day at a place
  event: {column: is_fire, label: a fire}
  coordinates: {latitude: latitude, longitude: longitude}
  predictors: "*"   # all that is built below

forecast:
  cutoff: 2022-01-01
  reference: {accuracy: 0.90, source: Jadouli and El Amrani (2024)}
  fires:
    detections: data/raw/morocco/firms/*.csv
    last_year: 2022   # the paper's one test year
    country: Morocco
    borders: data/raw/morocco/natural_earth/ne_110m_admin_0_countries.json
    coastline: data/raw/morocco/natural_earth/ne_50m_coastline.json
    surface: data/raw/morocco/surface   # optional: tables of NDVI and soil moisture
    weather:
      files: data/raw/morocco/weather/*.csv
      source: daily exports by town, https://www.historique-meteo.net
      variables:
        maximum_temperature: MAX_TEMPERATURE_C
        minimum_temperature: MIN_TEMPERATURE_C
        precipitation: PRECIP_TOTAL_DAY_MM
        dew_point: DEWPOINT_MAX_C
        humidity: HUMIDITY_MAX_PERCENT
        wind_speed: WINDSPEED_MAX_KMH
        cloud_cover: CLOUDCOVER_AVG_PERCENT
