"""The project file, and all the SQL. schema.sql describes its tables.

A function that takes a connection is part of a transaction of `Database`, so several can be made one change.
"""
