"""The tree chart and its panel, for the page, the report and notebooks. Python gives only data."""
