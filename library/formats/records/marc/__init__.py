"""What MARC 21 and MARCXML share: the meaning of a bibliographic record's fields."""
