"""The librarian's pages. Django imports this package at every start, so it holds nothing itself."""
