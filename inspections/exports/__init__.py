"""Flat tables of welds, indications and profiles, and the files that they are written as."""
