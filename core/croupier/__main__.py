"""`python -m croupier` is the same as `croupier`."""

from croupier.cli.main import main

if __name__ == "__main__":
    main()
