"""Result files in, rows and series out."""
