"""The torch modules, which only training and ``to_torch`` import."""
