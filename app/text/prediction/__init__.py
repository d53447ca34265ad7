"""The words of an estimate, of its forecast, and of the methods behind them."""
