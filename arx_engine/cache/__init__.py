"""What is kept in `.arx/.cache` to spare reading the files again. All of it can be deleted, and all SQL is here."""
