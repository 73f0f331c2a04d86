"""The tables in other tools' formats."""
