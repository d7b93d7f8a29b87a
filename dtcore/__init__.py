"""Decision trees that explain themselves: ID3, C4.5, C5.0, CART and CHAID."""
