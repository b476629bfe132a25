study:
  title: Area burned in Alberta
  hazard: wildfire
  table: data/raw/alberta_wildfires.csv
  id: [year, fire_number]
  time: fire_start_date
  year: year                 # some start dates carry a mistyped year
  cluster: fire_start_date   # fires that start on one day share their weather
  outcome: {column: current_size, kind: amount, units: hectares}
  coordinates: {latitude: latitude, longitude: longitude}
  weather:
    temperature: {column: temperature, units: degC}
    relative_humidity: {column: relative_humidity, units: percent}
  # Only what is known when a fire starts.
  predictors: [temperature, vpd, wind_speed, latitude, longitude, month,
               fuel_type, fire_position_on_slope, general_cause]
  categorical: [fuel_type, fire_position_on_slope, general_cause]
  merge:
    general_cause: {Under Investigation: Undetermined}   # a case status, nearly all from 2023-2024

  region: NWN   # north-western North America, for the built-in warming
  worlds:
    preindustrial: {}   # each fire loses the human-induced warming of its own year and month
