"""Fitted models. They hold no training rows and suffice to predict."""
