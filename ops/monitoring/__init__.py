"""Alerts, the dashboard, and the figures and thresholds behind them."""
