"""Excel and OpenDocument workbooks. calamine reads the values, and the rest is found here."""
