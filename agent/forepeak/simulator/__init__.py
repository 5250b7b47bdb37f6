"""Ships that sail by a script and send real NMEA: for the demo, the tests and plugin authors."""
