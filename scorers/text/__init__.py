"""Reading text: sentences, words and quantities, worked out once for all scorers."""
