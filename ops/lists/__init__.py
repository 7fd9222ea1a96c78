"""Reading a person's file into rows. It knows no database."""
