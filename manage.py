#!/usr/bin/env python
"""The `classmark` command, for use from a checkout."""

from library.site.cli import main

if __name__ == "__main__":
    main()
