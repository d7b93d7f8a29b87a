"""From a table to a tested tree, as plain functions that every interface calls."""
