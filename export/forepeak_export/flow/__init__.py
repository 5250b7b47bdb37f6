"""Training and evaluation of the SVR that forecasts traffic."""
