"""Finding mistakes in a word list, by predicting each row from the others."""
