#!/usr/bin/env python
from chatapp.cli import main

if __name__ == "__main__":
    main()
