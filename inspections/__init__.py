"""The stored record of every weld, with its review, pages, REST and reports."""
