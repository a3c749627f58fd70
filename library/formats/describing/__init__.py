"""A document's title, authors, year, abstract and more, from what its first pages print."""
